// Checks that each form of atomic capture hands out every old, or every new, value exactly once.
#include "../expect.h"

enum { N = 211 };

#define CAPTURE(start, lowest, end, ...) \
  { \
    int x = start, got[N], seen[N] = {0}; \
    ACC(parallel loop copy(x) copyout(got)) \
    for (int i = 0; i < N; i++) { \
      int v; \
      ACC(atomic capture) __VA_ARGS__ \
      got[i] = v - lowest; \
    } \
    CHECK(x, end); \
    CHECK_EACH(i, N, got[i] >= 0 && got[i] < N && !seen[got[i]]++, 1); \
  }

int main(void) {
  CAPTURE(0, 0, N, v = x++;)
  CAPTURE(0, 1, N, v = ++x;)
  CAPTURE(N, 1, 0, v = x--;)
  CAPTURE(N, 0, 0, v = --x;)
  CAPTURE(0, 1, N, v = x += 1;)
  CAPTURE(N, 0, 0, v = x = x - 1;)
  CAPTURE(0, 1, N, v = x = 1 + x;)
  CAPTURE(0, 0, N, { v = x; x += 1; })
  CAPTURE(N, 0, 0, { x -= 1; v = x; })
  CAPTURE(0, 0, N, { v = x; x = x + 1; })
  CAPTURE(0, 1, N, { x = 1 + x; v = x; })
  CAPTURE(0, 0, N, { v = x; ++x; })
  CAPTURE(N, 0, 0, { x--; v = x; })

  long slot = 1000, total = 0;
#pragma acc parallel loop copy(slot) reduction(+:total)
  for (int i = 0; i < N; i++) {
    long old;
#pragma acc atomic capture
    { old = slot; slot = i; }
    total += old;
  }
  CHECK(total + slot, 1000 + N * (N - 1) / 2);
  return ok();
}
