// A loop that must run in order loses its marks, and its reason is kept.
// view: tree
void f(int n, double *restrict a) {
#pragma acc kernels
  for (int i = 0; i < n; i++) a[i + 1] += a[i];
}
