// `acc_on_device` is answered, and the other branch goes.
// only: acc_on_device 1.0 2.0
#include <openacc.h>
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) if (acc_on_device(acc_device_host)) a[i] = 1; else a[i] = 2;
}
