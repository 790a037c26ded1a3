// Atomic updates go to the array itself, and the reduction goes.
// view: tree
// only: [
void f(int n, int m, double *a) {
#pragma acc parallel loop reduction(+:a[0:m])
  for (int i = 0; i < n; i++) a[i % m] += i;
}

// The pass changes:
// -   [loop reduction(+:a[0:m])] Independent, reduces a; writes a
// +   [loop reduction(+:a[0:m])] Independent; writes a
