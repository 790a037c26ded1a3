// The entry points of OpenMP's library get our definitions.
// flags: -mp=gpu
// only: @__kmpc_barrier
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
// - declare void @__kmpc_barrier(ptr, i32) #
// -   call void @__kmpc_barrier(ptr @unnamed.5, i32 %)
