// Members, templates and lambdas under `target`.
// flags: -mp=gpu
#include <vector>

#include "../expect.h"

namespace physics {
#pragma omp declare target
double gravity = 10;
template <class T> T weight(T mass) { return mass * gravity; }
#pragma omp end declare target
}

template <class T> class Field {
  int size;
  T *values;

public:
  explicit Field(int n) : size(n), values(new T[n]) {
#pragma omp target enter data map(alloc:values[0:size])
  }
  ~Field() {
#pragma omp target exit data map(release:values[0:size])
    delete[] values;
  }
  template <class F> void fill(F value_at) {
#pragma omp target teams distribute parallel for simd
    for (int i = 0; i < size; i++) values[i] = value_at(i);
  }
  T sum() const {
    T total{};
#pragma omp target teams distribute parallel for reduction(+:total)
    for (int i = 0; i < size; i++) total += values[i];
    return total;
  }
};

int main() {
  const int n = opaque(1000);
  Field<double> field(n);
  field.fill([=](int i) { return physics::weight<double>(i % n); });
  CHECK(field.sum(), 10 * 499500);

  std::vector<int> items(n, 1);
  int *data = items.data(), factor = 3, &alias = factor;
#pragma omp target teams loop map(data[0:n])
  for (int i = 0; i < n; i++) data[i] *= alias;
  CHECK_EACH(i, n, items[i], 3);
  return ok();
}
