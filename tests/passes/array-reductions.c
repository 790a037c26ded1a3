// A reduction of an array of unknown size becomes atomic updates.
// only: atomicrmw fadd
void f(int n, int m, double *a) {
#pragma acc parallel loop reduction(+:a[0:m])
  for (int i = 0; i < n; i++) a[i % m] += i;
}
