// Under `-acc=strict`, a sum needs its clause.
// flags: -acc=strict
// only: message
double f(int n, double *restrict a) {
  double sum = 0;
#pragma acc parallel loop copy(sum)
  for (int i = 0; i < n; i++) sum += a[i];
  return sum;
}
