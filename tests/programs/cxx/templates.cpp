// Checks that each instance of a function template gets its own kernel, clause sizes, signedness and launch shape.
#include <algorithm>
#include <limits>
#include <vector>

#include "../expect.h"

template <class T, int Lanes> T largest(const std::vector<T> &values) {
  const T *data = values.data();
  T best = std::numeric_limits<T>::lowest();
  std::size_t n = values.size();
#pragma acc parallel loop vector_length(Lanes) copyin(data[0:n]) reduction(max:best)
  for (std::size_t i = 0; i < n; i++) best = std::max(best, data[i]);
  return best;
}

template <class T, int Lanes> void test() {
  std::vector<T> values;
  for (int i = 0; i < 211; i++) values.push_back(static_cast<T>(i % 101 - 70));
  T got = largest<T, Lanes>(values);
  CHECK(got, *std::max_element(values.begin(), values.end()));
}

int main() {
  test<int, 32>();
  test<int, 96>();
  test<unsigned, 32>();
  test<signed char, 64>();
  test<unsigned long, 64>();
  test<double, 128>();
  return ok();
}
