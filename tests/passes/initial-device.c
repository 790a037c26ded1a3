// OpenMP's question about the device is left for each machine to answer.
// flags: -mp=gpu
// only: initial_device
#include <omp.h>
void f(int *a) {
#pragma omp target map(from: a[0:1])
  a[0] = omp_is_initial_device();
}
