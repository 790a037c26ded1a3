// A maximum that can take up a NaN keeps it.
// only: fcmp select maximum @__gangway_reduction
double f(int n, double *restrict a) {
  double most = 0;
#pragma acc parallel loop reduction(max:most)
  for (int i = 0; i < n; i++) most = most > a[i] ? most : a[i];
  return most;
}
