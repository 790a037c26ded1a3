// Each variable becomes parameters, by what the region does with it.
// only: define parameter private
void f(int n, double *restrict a) {
  double table[4] = {1, 2, 3, 4}, own;
#pragma acc parallel loop
  for (int i = 0; i < n; i++) { own = i; a[i] = own + table[i % 4]; }
}
