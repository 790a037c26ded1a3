// A test of `<=>` becomes one comparison.
// flags: -std=c++20
// only: cmp select
#include <compare>
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = (a[i] <=> 1.0) < 0;
}
