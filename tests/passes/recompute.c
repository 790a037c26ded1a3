// A second way through the region has one loop, which reads x and has no t.
// view: tree
void f(int n, const double *restrict x, double *restrict y, double *restrict t) {
#pragma acc kernels present(x, y) create(t[0 : n])
  {
    for (int i = 0; i < n; i++) t[i] = x[i] * x[i];
    for (int i = 1; i < n; i++) y[i] = t[i] - t[i - 1];
  }
}

// The pass changes:
// - f_4_0; reads n t x y; writes t y
// -   statements; reads n t x y
// + f_4_0; reads n t x y; writes ? t y
// +   statements; reads n t x y; writes ?
// +   [no directive] Undirected; reads x; writes y
// +     counted loop at line 7; reads x; writes y
// +       statements; reads x; writes y
