// The kernels' module has the regions and their callees, and nothing else.
// only: define
double used(int i) { return i; }
double unused(int i) { return -i; }
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = used(i);
}

// The pass changes:
// - define internal void @gangway.register() {
// + define dso_local void @gangway.register() {
// + define internal double @used(i32 noundef %i) #
// + define void @f_6_0(ptr %, ptr %) #
