// An inner loop that updates the variable reduces it too.
// view: tree
// only: [
double f(int n, double *a) {
  double sum = 0;
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < n; i++)
#pragma acc loop
    for (int j = 0; j < n; j++) sum += a[j];
  return sum;
}
