// A region can't call the parts of OpenMP's library that only the host has.
// flags: -mp=gpu
// only: message
#include <omp.h>
void f(double *a) {
#pragma omp target map(from: a[0:1])
  omp_set_nest_lock((omp_nest_lock_t *)a);
}

// The pass changes:
// + message at line 7: `omp_set_nest_lock` is not supported in a `target` region
