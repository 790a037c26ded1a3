// A loop that is parallel only if its test passes gets a version that runs in order.
// view: tree
void f(int n, double *a, double *b) {
#pragma acc kernels
  for (int i = 0; i < n; i++) a[i] = b[i];
}
