// OpenMP's question about the device is left for each machine to answer.
// flags: -mp=gpu
// only: initial_device
#include <omp.h>
void f(int *a) {
#pragma omp target map(from: a[0:1])
  a[0] = omp_is_initial_device();
}

// The pass changes:
// -   %call1 = call i32 @"omp_is_initial_device$ompvariant$S2$s6$Phost"()
// +   %call1 = call i32 @omp_is_initial_device()
// + declare i32 @omp_is_initial_device() #
