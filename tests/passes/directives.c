// Each directive becomes a call of the runtime, and a region becomes a function.
// only: define @gangway_update( @gangway_compute
void f(int n, double *a) {
#pragma acc update device(a[0:n])
#pragma acc parallel loop present(a[0:n])
  for (int i = 0; i < n; i++) a[i] = 1;
}
