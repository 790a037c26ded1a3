// A `loop` that no region can reach gets a warning.
// only: message
static void f(int n, double *restrict a) {
#pragma acc loop
  for (int i = 0; i < n; i++) a[i] = 1;
}
void g(double *a) { f(9, a); }

// The pass changes:
// + message at line 4: this `loop` has no effect: no `parallel` or `kernels` construct holds it or calls `f`
