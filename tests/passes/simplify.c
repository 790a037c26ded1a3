// A region's own locals go into registers.
// only: %own
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) { double own = i; a[i] = own; }
}
