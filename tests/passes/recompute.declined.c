// Each work array stays for a reason of its own.
#include <math.h>
void f(int n, double *restrict x, double *restrict y, double *restrict t, double *restrict u, double *restrict v) {
#pragma acc kernels present(x, y) create(t[0 : n], u[0 : n], v[0 : n])
  {
    for (int i = 0; i < n; i++) t[i] = y[i] + 1; // info: work array t, as an element that is read may not have been
    for (int i = 0; i < n; i++) u[i] = exp(sin(y[i])); // info: work array u, as computing them again would take longer
    for (int i = 0; i < n; i++) v[i] = x[i] + 2; // info: work array v, as what they are computed from may change
    for (int i = 1; i < n; i++) x[i] = t[i / 2] + u[i] - u[i - 1] + v[i - 1];
  }
}
