// A `parallel for` whose body asks for its thread gives each of the threads its own iterations.
// flags: -mp=gpu
// only: @__gangway_enter @__gangway_header
#include <omp.h>
void f(int *a) {
#pragma omp target teams map(a[0:100]) num_teams(1)
#pragma omp parallel for num_threads(7) schedule(static, 3)
  for (int i = 0; i < 100; i++) a[i] = omp_get_thread_num();
}

// The pass changes:
// -   % = call i32 (...) @__gangway_enter(ptr @gangway.text, ptr @gangway.text.1, i32 7, i32 1, i64 7, i64 1024)
// -   % = call i32 (...) @__gangway_enter(ptr @gangway.text.3, ptr @gangway.text.4, i32 7, i32 1, i64 7, i64 3)
// -   call void (...) @__gangway_header(i32 %, i32 0, i64 100, i32 1, i64 99, i32 %i.0)
// -   call void (...) @__gangway_header(i32 %, i32 0, ptr null, i32 %thread.0)
// +   % = call i32 (...) @__gangway_enter(ptr @gangway.text.2, ptr @gangway.text.5, i32 7, i32 1, i64 7, i64 1024)
// +   call void (...) @__gangway_header(i32 %, i32 0, i64 %, i32 1, i64 %, i32 %thread.0)
