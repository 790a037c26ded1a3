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

// The pass changes:
// -   [loop reduction(+:sum)] Independent, reduces sum; reads a n sum1; writes ? sum1
// -       [loop] Independent; reads a n sum1; writes ? sum1
// +   [loop reduction(+:sum)] Independent, reduces sum; reads a n sum; writes ? sum
// +       [loop] Independent, reduces sum; reads a n sum; writes ? sum
