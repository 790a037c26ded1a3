// On a CPU the threads of a team run in turn, each up to the next barrier.
// flags: -mp=gpu
// targets: multicore
// only: barrier
#include <omp.h>
void f(int *a) {
#pragma omp target teams map(from: a[0:100]) num_teams(1)
#pragma omp parallel num_threads(100)
  {
    a[omp_get_thread_num()] = 1;
#pragma omp barrier
    a[99 - omp_get_thread_num()] += 1;
  }
}

// The pass changes:
// -   call void @__gangway_team_barrier() #
