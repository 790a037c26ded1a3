// A `parallel` becomes a marked loop over the threads of its team.
// flags: -mp=gpu
// only: @__kmpc_fork_call @__gangway_enter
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
// -   % = call i32 (...) @__gangway_enter(ptr @gangway.text, ptr @gangway.text.1, i32 7, i32 0, i64 100)
// +   % = call i32 (...) @__gangway_enter(ptr @gangway.text.3, ptr @gangway.text.4, i32 7, i32 1, i64 100, i64 1024)
