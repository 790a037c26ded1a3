// A region can't use the parts of OpenMP's library that only the host has.
// flags: -mp=gpu
#include <omp.h>

static void clear(int *row) {
#pragma omp teams // error-here: `teams`
  row[0] = 0;
}

int main(void) {
  int a[9];
  omp_nest_lock_t lock;
#pragma omp target
  {
    clear(a);
    omp_init_nest_lock(&lock); // error-here: `omp_init_nest_lock` is not supported
  }
  return a[0];
}
