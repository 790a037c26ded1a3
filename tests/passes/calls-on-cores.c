// A callee's thread-local variable keeps the region on one core.
// targets: multicore
// only: message
_Thread_local double factor;
double scale(void) { return factor; }
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = scale();
}

// The pass changes:
// + message at line 5: a region that comes here runs on one core, as `factor` is thread-local
