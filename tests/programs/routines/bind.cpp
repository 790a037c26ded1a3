// Checks `routine` and `bind` on overloads, namespaces, members, templates and lambdas.
// flags: -std=c++20
#include <openacc.h>

#include <cmath>

#include "../expect.h"

#pragma acc routine(fmin) seq

namespace outer {
int scale(int *x) { return *x; }
int scale(float *x) { return *x; }
namespace inner {
#pragma acc routine(scale) seq bind(fast::scale)
}
namespace fast {
inline int scale(float *x) { return *x * 3; }
inline int scale(int *x) { return *x * 2; }
}  // namespace fast
}  // namespace outer
int scale(int *x) { return *x; }

struct Counter {
  int step;
#pragma acc routine seq
  explicit Counter(int step) : step(step) {}
#pragma acc routine seq bind(down)
  [[nodiscard]] int next(int x) const { return x + step; }
#pragma acc routine seq
  int operator()(int x) const { return next(x); }

 private:
  int down(int x) const { return x - step; }
};

#pragma acc routine gang
template <class T, int Step = (1 > 0)>
  requires(sizeof(T) > 1) && (Step > 0)
void add(T *a, int n) {
#pragma acc loop
  for (int i = 0; i < n; i++) a[opaque(i)] += Step;
}

#pragma acc routine seq
extern "C" int negate(int x) { return -x; }

#pragma acc routine seq bind(negate)
auto to_function = [](int x) { return x; };
auto hundred = [](int x) noexcept -> int { return 100 * x; };
#pragma acc routine seq bind("hundred")
int to_lambda(int x) { return x; }

int main() {
  int got[7], once[50] = {}, on_device = acc_get_device_type() != acc_device_host, offset = opaque(4);
  auto local = [=](int x) { return x + offset; };
#pragma acc routine(local) seq bind(hundred)
  auto each =
#pragma acc routine gang
      [](int *a, int n) {
#pragma acc loop
        for (int i = 0; i < n; i++) a[opaque(i)] += 10;
      };
#pragma acc serial
  {
    int one = 1;
    float real = std::fmin(1.0f, 2.0f);
    got[0] = outer::scale(&one), got[1] = outer::scale(&real), got[2] = scale(&one), got[3] = Counter(2)(5);
    got[4] = to_function(1), got[5] = to_lambda(1), got[6] = local(2);
  }
  int bound[] = {2, 3, 1, 3, -1, 100, 200}, original[] = {1, 1, 1, 7, 1, 1, 6};
  CHECK_EACH(i, 7, got[i], on_device ? bound[i] : original[i]);
#pragma acc parallel num_gangs(3)
  add(once, 50);
#pragma acc parallel num_gangs(3)
  each(once, 50);
  CHECK_EACH(i, 50, once[i], 11);
  return ok();
}
