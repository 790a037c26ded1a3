// Each parallel loop of `kernels` gets a kernel, and the host runs the loop around them.
// view: tree
void f(int n, double *restrict a, double *restrict b) {
#pragma acc kernels present(a, b)
  for (int step = 0; step < n; step++) {
    for (int i = 0; i < n; i++) a[i] = b[i + 1];
    for (int i = 0; i < n; i++) b[i] = a[i];
  }
}
