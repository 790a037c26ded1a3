// The marks go, and each thread finds its iterations from the target's primitives.
// only: @__gangway_
void f(int n, double *restrict a) {
#pragma acc parallel loop present(a)
  for (int i = 0; i < n; i++) a[i] = 1;
}

// The pass changes:
// -   % = call i32 (...) @__gangway_enter(ptr @gangway.text.3, ptr @gangway.text.4, i32 4, i32 1)
// -   call void (...) @__gangway_header(i32 %, i32 0, i64 %, i32 1, i64 %, i32 %i.0)
// -   call void (...) @__gangway_exit(i32 %)
// +   % = call i32 @__gangway_gang() #
// +   % = call i32 @__gangway_gangs() #
// +   % = call i32 @__gangway_gang() #
// +   % = call i32 @__gangway_gangs() #
// +   % = call i32 @__gangway_worker() #
// +   % = call i32 @__gangway_lanes() #
// +   % = call i32 @__gangway_lane() #
// +   % = call i32 @__gangway_workers() #
// +   % = call i32 @__gangway_lanes() #
// +   % = call i32 @__gangway_worker() #
// +   % = call i32 @__gangway_lanes() #
// +   % = call i32 @__gangway_lane() #
