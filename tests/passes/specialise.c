// `acc_on_device` is answered, and the other branch goes.
// only: acc_on_device 1.0 2.0
#include <openacc.h>
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) if (acc_on_device(acc_device_host)) a[i] = 1; else a[i] = 2;
}

// The pass changes:
// -   %call2 = call i32 @acc_on_device(i32 noundef 2) #
// -   store double 1.000000e+00, ptr %arrayidx, align 8
