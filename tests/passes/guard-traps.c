// Under `-Ktrap`, a division stays behind its test.
// flags: -Ktrap=fp
// only: guarded fdiv
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = a[i] != 0 ? 1 / a[i] : 0;
}

// The pass changes:
// +   % = call double @__gangway_guarded.double(double %)
// + declare double @__gangway_guarded.double(double) #
