// A GPU divides by a number that the launch fixes through a reciprocal, which the host works out.
// ptx-not: div.s32
// ptx-not: rem.s32
#include <limits.h>

#include "../expect.h"

static const long edges[] = {0, 1, 2, 3, 7, 10, 641, 65535, 65536, 65537, 0x7ffffffe, INT_MAX, 0x80000000, 0x80000001, 0xfffffffe,
                             UINT_MAX, 0x100000000, 0x100000001, 0x123456789ab, LONG_MAX};
enum { EDGES = sizeof edges / sizeof *edges, N = 6 * EDGES };

#define TRY(T, divisor, least)                                                          \
  if ((T)(divisor) != 0) {                                                              \
    T by = (T)(divisor), x[N], quotients[N], remainders[N];                             \
    for (int i = 0; i < N; i++) {                                                       \
      unsigned long near = edges[i / 6] + (i % 3 == 2 ? (unsigned long)by - 1 : 0);     \
      x[i] = (T)(i % 3 == 1 ? near * by : near) * (i % 6 < 3 ? 1ul : -1ul);             \
      if (x[i] == (T)(least) && by == (T)-1) x[i] = 5;                                  \
    }                                                                                   \
    ACC(parallel loop copyin(x) copyout(quotients, remainders))                         \
    for (int i = 0; i < N; i++) quotients[i] = x[i] / by, remainders[i] = x[i] % by;    \
    CHECK_EACH(i, N, quotients[i], x[i] / by);                                          \
    CHECK_EACH(i, N, remainders[i], x[i] % by);                                         \
  }

int main(void) {
  for (int at = 0; at < 2 * EDGES; at++) {
    long divisor = at % 2 ? -edges[at / 2] : edges[at / 2];
    TRY(int, divisor, INT_MIN);
    TRY(unsigned, divisor, 0);
    TRY(long, divisor, LONG_MIN);
    TRY(unsigned long, divisor, 0);
  }

  // The host must not trap at a division that the kernel doesn't reach.
  int none = opaque(-1), total = opaque(100), a[N];
#pragma acc parallel loop copyout(a)
  for (int i = 0; i < N; i++) a[i] = none >= 0 ? total / (none + 1) + i / (none + 1) : i;
  CHECK_EACH(i, N, a[i], i);
  return ok();
}
