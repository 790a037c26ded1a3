// In a `vector` routine, a `loop` with no level is independent.
// view: tree
#pragma acc routine vector
void f(int n, double *restrict a) {
#pragma acc loop
  for (int i = 0; i < n; i++) a[i] = 1;
}

// The pass changes:
// -   [loop] Orphan; reads a i n; writes a i
// +   [loop] Independent; reads a i n; writes a i
