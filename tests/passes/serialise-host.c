// The host's copy of a routine has no marks, so it runs its loops as they are written.
// view: tree
#pragma acc routine vector
void f(int n, double *restrict a) {
#pragma acc loop vector
  for (int i = 0; i < n; i++) a[i] = 1;
}

// The pass changes:
// - f; reads a i n; writes a i n
// -   statements; writes a n
// -   [loop vector] Independent; reads a i n; writes a i
// -     statements; writes i
// -     loop at line 6; reads a i n; writes a i
// -       statements; reads a i n; writes a i
