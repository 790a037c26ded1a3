// A global in `link` has a device copy only while a data clause gives it one, and routines find that copy.
#include <openacc.h>

#include "../expect.h"

enum { n = 100 };
int table[n], factor = 2, *extra;
#pragma acc declare link(table, factor, extra)

#pragma acc routine seq
__attribute__((noinline)) static int look_up(int i) { return table[i] * factor + extra[i]; }

int main(void) {
  int out[n], is_shared = acc_get_device_type() == acc_device_host;
  extra = calloc(n, sizeof *extra);
  CHECK(acc_is_present(table, sizeof table), is_shared);
  for (int round = 1; round <= 2; round++) {
    for (int i = 0; i < n; i++) table[i] = i * round, extra[i] = round;
#pragma acc data copyin(table[10:50], factor, extra[0:n])
#pragma acc parallel loop copyout(out[10:50])
    for (int i = 10; i < 60; i++) out[i] = look_up(i);
    CHECK_EACH(i, 50, out[i + 10], (i + 10) * round * 2 + round);
    CHECK(acc_is_present(table + 10, sizeof *table), is_shared);
  }

#pragma acc enter data copyin(factor)
#pragma acc serial
  factor = 5;
#pragma acc parallel loop default(none)
  for (int i = 0; i < n; i++) table[i] = factor;
#pragma acc exit data copyout(factor)
  CHECK(factor, 5);
  CHECK_EACH(i, n, table[i], 5);
  return ok();
}
