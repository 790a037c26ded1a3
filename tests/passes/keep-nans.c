// A maximum that can take up a NaN keeps it.
// only: fcmp select maximum @__gangway_reduction
double f(int n, double *restrict a) {
  double most = 0;
#pragma acc parallel loop reduction(max:most)
  for (int i = 0; i < n; i++) most = most > a[i] ? most : a[i];
  return most;
}

// The pass changes:
// -   call void (...) @__gangway_reduction(i32 %, ptr %most1, ptr %, i32 2052, ptr @gangway.text.4, i32 0)
// +   call void (...) @__gangway_reduction(i32 %, ptr %most1, ptr %, i32 2820, ptr @gangway.text.4, i32 0)
// -   %cmp2 = fcmp ogt double %, %
// -   %. = select i1 %cmp2, double %, double %
// +   % = call double @llvm.maximum.f64(double %, double %)
