// Captured scalars and pointers are read once, ahead of the loop.
// view: tree
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = 1;
}

// The pass changes:
// -   [loop] Independent; reads a n; writes a
// -     loop at line 5; reads a n; writes a
// -       statements; reads a n; writes a
// +   statements; reads a n
// +   [loop] Independent; writes a
// +     loop at line 5; writes a
// +       statements; writes a
