// A reduction of an array of unknown size becomes atomic updates.
// only: atomicrmw fadd
void f(int n, int m, double *a) {
#pragma acc parallel loop reduction(+:a[0:m])
  for (int i = 0; i < n; i++) a[i % m] += i;
}

// The pass changes:
// -   %add = fadd double %, %conv4
// +   %add = fadd double 0.000000e+00, %conv4
// +   % = atomicrmw fadd ptr %arrayidx, double %add monotonic, align 8
