// Each parallel loop of `kernels` gets a kernel, and the host runs the loop around them.
// view: tree
void f(int n, double *restrict a, double *restrict b) {
#pragma acc kernels present(a, b)
  for (int step = 0; step < n; step++) {
    for (int i = 0; i < n; i++) a[i] = b[i + 1];
    for (int i = 0; i < n; i++) b[i] = a[i];
  }
}

// The pass changes:
// - f_4_0; reads ?; writes ?
// -   loop at line 5; reads ?; writes ?
// -     [no directive] Undirected; reads ?; writes ?
// -       counted loop at line 6; reads ?; writes ?
// -         statements; reads ?; writes ?
// -     [no directive] Undirected; reads ?; writes ?
// -       counted loop at line 7; reads ?; writes ?
// -         statements; reads ?; writes ?
// + f_4_0_3; reads ?; writes ?
// +   [no directive] Undirected; reads ?; writes ?
// +     counted loop at line 6; reads ?; writes ?
// +       statements; reads ?; writes ?
// + f_4_0_5; reads ?; writes ?
// +   [no directive] Undirected; reads ?; writes ?
// +     counted loop at line 7; reads ?; writes ?
// +       statements; reads ?; writes ?
// + parameter Computed
// + parameter Computed
