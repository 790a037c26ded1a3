// The kernels' module has the regions and their callees, and nothing else.
// only: define
double used(int i) { return i; }
double unused(int i) { return -i; }
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = used(i);
}
