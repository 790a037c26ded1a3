// This picks an address and then loads from it. That becomes a choice of values.
// only: select phi load
void f(int n, double *a, double *b) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) { double *larger = a[i] > b[i] ? &a[i] : &b[i]; a[i] = *larger; }
}

// The pass changes:
// -   % = load double, ptr %arrayidx.arrayidx3, align 8
// +   % = select i1 %cmp4, double %, double %
