// A loop with no directive becomes a construct of its own.
// view: tree
void f(int n, double *restrict a) {
#pragma acc kernels
  for (int i = 0; i < n; i++) a[i] = 1;
}
