// One thread reduces straight into the array.
// targets: host
// view: tree
double f(int n, double *restrict a) {
  double sums[4] = {0};
#pragma acc parallel loop reduction(+:sums)
  for (int i = 0; i < n; i++) sums[i % 4] += a[i];
  return sums[0];
}

// The pass changes:
// -   [loop reduction(+:sums)] Independent, reduces sums; reads a n sums; writes sums
// +   [loop reduction(+:sums)] Independent; reads a n sums; writes sums
