// A test of `<=>` becomes one comparison.
// flags: -std=c++20
// only: cmp select
#include <compare>
struct Index {
  long at;
  auto operator<=>(const Index &other) const { return at <=> other.at; }
};
void f(long n, double *a) {
#pragma acc parallel loop copy(a[0:n])
  for (long i = 0; i < n; i++) a[i] = Index{i} < Index{n / 2};
}

// The pass changes:
// -   %cmp.lt.i = icmp slt i64 %i.0, %div
// -   %sel.lt.i = select i1 %cmp.lt.i, i8 -1, i8 1
// -   %cmp.eq.i = icmp eq i64 %i.0, %div
// -   %sel.eq.i = select i1 %cmp.eq.i, i8 0, i8 %sel.lt.i
// -   %cmp.i = icmp slt i32 %conv.i, 0
// -   %conv = uitofp i1 %cmp.i to double
// +   % = icmp slt i64 %i.0, %div
