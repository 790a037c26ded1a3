// The body of a `parallel`, which clang has made a function, comes back into its region.
// flags: -mp=gpu
// only: store
#include <omp.h>
void f(int *a) {
#pragma omp target teams map(from: a[0:4]) num_teams(1)
#pragma omp parallel num_threads(4)
  a[omp_get_thread_num()] = 1;
}

// The pass changes:
// -   store ptr %.global_tid., ptr %.global_tid..addr, align 8
// -   store ptr %.bound_tid., ptr %.bound_tid..addr, align 8
// -   store ptr %a, ptr %a.addr, align 8
// -   store i32 1, ptr %arrayidx, align 4
// -   store ptr %.global_tid., ptr %.global_tid..addr, align 8
// -   store ptr %.bound_tid., ptr %.bound_tid..addr, align 8
// -   store ptr %a, ptr %a.addr, align 8
// +   store i32 0, ptr %thread, align 4
// +   store i32 1, ptr %arrayidx.i.i, align 4
