// Checks lambdas made on the host that capture present pointers and scalars by value and by reference.
#include "../expect.h"

template <class Body> void for_each(int n, Body body) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) body(i);
}

template <class Term> double sum_of(int n, const Term &term) {
  double sum = 0;
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < n; i++) sum += term(i);
  return sum;
}

int main() {
  int n = 211;
  double *a = new double[n], scale = 2;
#pragma acc data copyout(a[0:n])
  {
    for_each(n, [=](int i) { a[i] = scale * i; });
    scale = 5;
    for_each(n, [&](int i) { a[i] += scale; });
    auto element = [a](auto i) { return a[i]; };
    double sum = sum_of(n, [=, offset = 1](int i) { return element(i) + offset; });
    CHECK(sum, n * (n - 1) + 6 * n);
  }
  CHECK_EACH(i, n, a[i], 2 * i + 5);
  delete[] a;
  return ok();
}
