// Beyond the standard: C's `restrict` is accepted in C++ with no flag, and lets `kernels` share the loop out with no test.
#include "../expect.h"

static void twice(int n, const double *restrict from, double *restrict to) {
#pragma acc kernels copyin(from[0 : n]) copyout(to[0 : n])
  for (int i = 0; i < n; i++) to[i] = 2 * from[i]; // info: gang, vector
}

int main() {
  double x[100], y[100];
  for (int i = 0; i < 100; i++) x[i] = i;
  twice(100, x, y);
  CHECK_EACH(i, 100, y[i], 2 * i);
  return ok();
}
