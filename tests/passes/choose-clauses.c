// Only the clauses for this machine's `device_type` are left.
// view: tree
void f(int n, double *restrict a) {
#pragma acc parallel loop device_type(nvidia) vector device_type(host) seq
  for (int i = 0; i < n; i++) a[i] = 1;
}

// The pass changes:
// -   [loop device_type(nvidia) vector device_type(host) seq] Independent; reads a n; writes a
// +   [loop vector] Independent; reads a n; writes a
