// A call of a routine with `bind` goes through a function that chooses by the device.
// only: @exact @quick
double quick(double x) { return x; }
#pragma acc routine seq bind(quick)
double exact(double x) { return x + 1; }
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = exact(i);
}
