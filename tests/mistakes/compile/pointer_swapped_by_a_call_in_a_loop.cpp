#include <utility>

double relax(double *a, double *b, int steps) {
#pragma acc kernels copy(a[0 : 100], b[0 : 100]) // error-here: `a`
  for (int step = 0; step < steps; step++) {
    for (int i = 0; i < 100; i++) b[i] = a[i] / 2;
    std::swap(a, b);
  }
  return a[0];
}
