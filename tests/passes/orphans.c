// A `loop` that no region can reach gets a warning.
// only: message
static void f(int n, double *restrict a) {
#pragma acc loop
  for (int i = 0; i < n; i++) a[i] = 1;
}
void g(double *a) { f(9, a); }
