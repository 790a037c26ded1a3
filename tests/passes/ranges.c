// The bytes that a pointer in no clause reaches are computed at the region's start.
// only: hold smin smax
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i + 1] = 1;
}
