// The bytes that a pointer in no clause reaches are computed at the region's start.
// only: hold smin smax
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i + 1] = 1;
}

// The pass changes:
// +   % = call i64 @llvm.smin.i64(i64 4611686018427387903, i64 8)
// +   % = call i64 @llvm.smax.i64(i64 -4611686018427387903, i64 %)
// +   call void (...) @__gangway_hold(i64 %, i64 %)
