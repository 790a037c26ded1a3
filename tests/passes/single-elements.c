// A clause that names one element of an array that the region walks gets a warning.
// only: message
void f(int n, double *restrict a) {
#pragma acc parallel loop copy(a[n])
  for (int i = 0; i < n; i++) a[i] = 1;
}

// The pass changes:
// + message at line 4: `a[n]` is one element, and a region walks through `a`
