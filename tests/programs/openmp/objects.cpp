// Objects in target regions: copies are destroyed, views are translated, and a base stands for its whole object.
// flags: -mp=gpu -std=c++20
#include <span>
#include <vector>
#include "../expect.h"

struct Tally {
  int *total;
  ~Tally() {
    if (total) ++*total;
  }
};

struct Base {
  virtual double at(int) const = 0;
};
struct First {
  double offsets[5] = {1, 2, 3, 4, 5};
};
struct Derived : First, Base {
  double values[40];
  double at(int i) const override { return values[i] + offsets[4]; }
};

static void sample(const Base *base, double *y) {
#pragma omp target teams distribute parallel for map(from: y[0:40])
  for (int i = 0; i < 40; i++) y[i] = base->at(i);
}

int main() {
  int total = 0;
  Tally tally = {nullptr};
#pragma omp target map(tofrom: total) private(tally)
  tally.total = &total;
  CHECK(total, 1);

  Derived derived;
  double y[40];
  for (int i = 0; i < 40; i++) derived.values[i] = i;
  sample(&derived, y);
  CHECK(y[39], 44);

  std::vector<double> values(100);
  std::span<double> view(values);
  double *p = values.data();
#pragma omp target data map(tofrom: p[0:100])
#pragma omp target teams distribute parallel for firstprivate(view)
  for (int i = 0; i < 100; i++) view[i] = i;
#pragma omp target teams distribute parallel for map(to: p[0:10]) map(from: p[90:10])
  for (int i = 0; i < 10; i++) p[90 + i] = p[i];
  CHECK(values[89], 89), CHECK(values[99], 9);
  return ok();
}
