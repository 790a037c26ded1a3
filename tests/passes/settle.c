// A loop that must run in order loses its marks, and its reason is kept.
// view: tree
void f(int n, double *restrict a) {
#pragma acc kernels
  for (int i = 0; i < n; i++) a[i + 1] *= a[i];
}

// The pass changes:
// -   [no directive] Undirected; reads a; writes a
// -     counted loop at line 5; reads a; writes a
// -       statements; reads a; writes a
// - obstacle at line 5: line 5 writes an element of `a` that line 5 can read in another iteration
// +   loop at line 5; reads a; writes a
// +     statements; reads a; writes a
// + in order at line 5: line 5 writes an element of `a` that line 5 can read in another iteration
