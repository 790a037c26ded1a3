// A small callee is inlined, unless it asks not to be.
// only: @small @kept
double small(int i) { return i; }
__attribute__((noinline)) double kept(int i) { return -i; }
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = small(i) + kept(i);
}

// The pass changes:
// - define internal double @small(i32 noundef %i) #
// -   %call2 = call double @small(i32 noundef %)
