// A callee with no body is wanted from the link step, and the C library's is not.
// only: wants
double other(int), cbrt(double);
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = other(i) + cbrt(i);
}

// The pass changes:
// + wants other
