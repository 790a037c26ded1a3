// Captured scalars and pointers are read once, ahead of the loop.
// view: tree
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = 1;
}
