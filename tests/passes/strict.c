// Under `-acc=strict`, a callee of another file needs `routine`.
// flags: -acc=strict
// only: message
double other(int);
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = other(i);
}
