// A test of `<=>` becomes one comparison.
// flags: -std=c++20
// only: cmp select
#include <compare>
struct Index {
  long at;
  auto operator<=>(const Index &) const = default;
};
void f(long n, double *a) {
#pragma acc parallel loop copy(a[0:n])
  for (long i = 0; i < n; i++) a[i] = Index{i} < Index{n / 2};
}
