// A loop that is parallel only if its test passes gets a version that runs in order.
// view: tree
void f(int n, double *a, double *b) {
#pragma acc kernels
  for (int i = 0; i < n; i++) a[i] = b[i];
}

// The pass changes:
// + f_4_0_1_else1; reads ?; writes ?
// +   loop at line 5; reads ?; writes ?
// +     statements; reads ?; writes ?
