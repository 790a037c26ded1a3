// `declare` in a namespace, a class, a function and a block.
#include <openacc.h>

#include "../expect.h"

namespace grid {
double values[10], *raw;
#pragma acc declare device_resident(values) deviceptr(raw)
}  // namespace grid

struct Stencil {
  static int weights[2];
#pragma acc declare copyin(weights)
};
int Stencil::weights[2] = {1, 100};

#pragma acc routine seq
__attribute__((noinline)) static double combined(int i) { return grid::raw[i] + grid::values[i] * Stencil::weights[1]; }

static int next() {
  static int counter[1] = {5};
#pragma acc declare copyin(counter)
  int value;
#pragma acc serial copyout(value)
  value = ++counter[0];
  return value;
}

int main() {
  double out[10];
  grid::raw = static_cast<double *>(acc_malloc(sizeof out));
#pragma acc parallel loop
  for (int i = 0; i < 10; i++) grid::raw[i] = i, grid::values[i] = 2;
  {
#pragma acc declare copyout(out)
#pragma acc parallel loop default(present)
    for (int i = 0; i < 10; i++) out[i] = combined(i);
  }
  CHECK_EACH(i, 10, out[i], 200 + i);
  CHECK(next(), 6);
  CHECK(next(), 7);
  return ok();
}
