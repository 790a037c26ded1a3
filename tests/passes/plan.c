// The outer loop gets the gangs, and the inner one the lanes.
// view: tree
void f(int n, double (*restrict a)[1000], double *restrict sums) {
#pragma acc parallel loop gang present(a, sums)
  for (int i = 0; i < n; i++) {
    double sum = 0;
#pragma acc loop vector reduction(+:sum)
    for (int j = 0; j < 1000; j++) sum += a[i][j];
    sums[i] = sum;
  }
}
