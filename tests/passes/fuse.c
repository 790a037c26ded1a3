// The second loop joins the first. The third reads an element that a later iteration writes, and stays apart.
// view: tree
void f(int n, const double *restrict x, double *restrict y, double *restrict z, double *restrict w) {
#pragma acc kernels present(x, y, z, w)
  {
    for (int i = 0; i < n; i++) y[i] = 2 * x[i];
    for (int i = 0; i < n; i++) z[i] = y[i] + 1;
    for (int i = 0; i < n; i++) w[i] = z[i + 1];
  }
}

// The pass changes:
// -   [no directive] Undirected; reads x; writes y
// -     counted loop at line 6; reads x; writes y
// -       statements; reads x; writes y
// -   [no directive] Undirected; reads y; writes z
// -     counted loop at line 7; reads y; writes z
// -       statements; reads y; writes z
// +   [no directive] Undirected; reads x y; writes y z
// +     counted loop at line 6; reads x y; writes y z
// +       statements; reads x y; writes y z
