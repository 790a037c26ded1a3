// A call of a routine with `bind` goes through a function that chooses by the device.
// only: @exact @quick
double quick(double x) { return x; }
#pragma acc routine seq bind(quick)
double exact(double x) { return x + 1; }
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = exact(i);
}

// The pass changes:
// - @llvm.global.annotations = appending global [2 x { ptr, ptr, ptr, i32, ptr }] [{ ptr, ptr, ptr, i32, ptr } { ptr @quick, ptr @.str.3, ptr @.str.4, i32 3, ptr null }, { ptr, ptr, ptr, i32, ptr } { ptr @exact, ptr @.str.5, ptr @.str.4, i32 5, ptr null }], section "llvm.metadata"
// -   %call2 = call double @exact(double noundef %conv)
// +   %call2 = call double @exact.choice(double noundef %conv)
// + define weak_odr hidden double @exact.choice(double %) # {
// +   % = call double @quick(double %)
// +   % = call double @exact(double %)
