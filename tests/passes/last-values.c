// The value that the last iteration leaves is computed after the loop, which then carries nothing.
// only: last mul select
int f(int n, double *restrict a) {
  int last = 0;
#pragma acc kernels
  for (int i = 0; i < n; i++) { last = 3 * i; a[i] = last; }
  return last;
}
