// An object tells the runtime its interface and its targets.
// only: @gangway_register( @gangway_interface
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = 1;
}
