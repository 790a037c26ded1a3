// The loop becomes two kernels' worth: one sums each chunk, and one runs the iterations with their totals.
// targets: multicore
// view: tree
void f(int n, const double *restrict x, double *restrict y) {
  double sum = 0;
#pragma acc kernels present(x, y)
  for (int i = 0; i < n; i++) y[i] = sum += x[i];
}

// The pass changes:
// - f_6_0; reads n sum x y; writes y
// + f_6_0; reads ? n sum x y; writes ? y
// -   [no directive] Undirected; reads x; writes y
// -     counted loop at line 7; reads x; writes y
// -       statements; reads x; writes y
// - obstacle at line 7: line 7 uses the `sum` that line 7 sets in the iteration before
// +   [loop auto gang] Auto; reads x; writes ?
// +     counted loop at line 7; reads x; writes ?
// +       [loop auto vector] Auto; reads x
// +         counted loop at line 7; reads x
// +           statements; reads x
// +       statements; writes ?
// +   [loop auto gang] Auto; reads ? x; writes y
// +     counted loop at line 7; reads ? x; writes y
// +       [loop auto vector] Auto; reads ?
// +         counted loop at line 7; reads ?
// +           statements; reads ?
// +       loop at line 7; reads x; writes y
// +         statements; reads x; writes y
