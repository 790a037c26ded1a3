// The host tries one region in place of the first two. The third needs their sum, and stays apart.
// only: _join @gangway_compute
void f(int n, double *x, double *y) {
#pragma acc parallel loop present(x, y)
  for (int i = 0; i < n; i++) y[i] += x[i];
  double sum = 0;
#pragma acc parallel loop present(y) reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += y[i];
#pragma acc parallel loop present(y)
  for (int i = 0; i < n; i++) y[i] /= sum;
}

// The pass changes:
// +   % = call i32 @gangway_may_join(ptr %acc.directive, ptr @gangway.region.21)
// +   % = call i32 @gangway_can_join(ptr %acc.directives, i64 2, ptr @gangway.region.21, ptr %acc.captures15)
// +   call void @gangway_compute_region(ptr %acc.directive6, ptr @gangway.region.21, ptr %acc.captures15)
// + define void @f_4_0_joined(ptr %, ptr %, ptr %, ptr %) #
// + declare i32 @gangway_may_join(ptr, ptr) #
// + declare i32 @gangway_can_join(ptr, i64, ptr, ptr) #
