// A loop with no directive becomes a construct of its own.
// view: tree
void f(int n, double *restrict a) {
#pragma acc kernels
  for (int i = 0; i < n; i++) a[i] = 1;
}

// The pass changes:
// -   loop at line 5; reads a n; writes a
// -     statements; reads a n; writes a
// +   [no directive] Undirected; reads a n; writes a
// +     loop at line 5; reads a n; writes a
// +       statements; reads a n; writes a
