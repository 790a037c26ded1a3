// The marks go, and each thread finds its iterations from the target's primitives.
// only: @__gangway_
void f(int n, double *restrict a) {
#pragma acc parallel loop present(a)
  for (int i = 0; i < n; i++) a[i] = 1;
}
