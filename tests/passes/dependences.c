// One loop is independent if its pointers are apart, and the other carries a dependence.
// view: tree
// only: [ obstacle
void f(int n, double *a, double *b) {
#pragma acc kernels
  {
    for (int i = 0; i < n; i++) a[i] = b[i];
    for (int i = 1; i < n; i++) a[i] += a[i - 1];
  }
}

// The pass changes:
// -   [no directive] Undirected; reads b; writes a
// +   [no directive] Undirected if a does not overlap b; reads b; writes a
// + obstacle at line 8: line 8 writes an element of `a` that line 8 can read in another iteration
