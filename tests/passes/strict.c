// Under `-acc=strict`, a callee of another file needs `routine`.
// flags: -acc=strict
// only: message
double other(int);
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = other(i);
}

// The pass changes:
// + message at line 7: `other` is in another file, and has no `routine` directive
