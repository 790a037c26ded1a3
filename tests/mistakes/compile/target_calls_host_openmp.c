// A region can't use the parts of OpenMP's library that only the host has.
// flags: -mp=gpu
#include <omp.h>

static void clear(int *row) {
#pragma omp teams // error-here: `teams`
  row[0] = 0;
}

static int total;
static void add_up(int *row) {
#pragma omp for reduction(inscan, +:total) // error-here: `scan` in a called function
  for (int i = 0; i < 9; i++) {
    total += row[i];
#pragma omp scan inclusive(total)
    row[i] = total;
  }
}

int main(void) {
  int a[9];
  omp_nest_lock_t lock;
#pragma omp target
  {
    clear(a);
    add_up(a);
    omp_init_nest_lock(&lock); // error-here: `omp_init_nest_lock` is not supported
  }
  return a[0];
}
