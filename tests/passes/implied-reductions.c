// Under `-acc=strict`, a sum needs its clause.
// flags: -acc=strict
// only: message
double f(int n, double *restrict a) {
  double sum = 0;
#pragma acc parallel loop copy(sum)
  for (int i = 0; i < n; i++) sum += a[i];
  return sum;
}

// The pass changes:
// + message at line 6: this parallel loop reduces `sum`, and has no clause for it
