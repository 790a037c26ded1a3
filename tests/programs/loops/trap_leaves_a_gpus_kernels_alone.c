// -Ktrap is for the host's code. A GPU has no traps, and so neither has its stand-in.
// flags: -Ktrap=fp -gpu=autocompare // targets: check gpu
#include <math.h>

#include "../expect.h"

int main(void) {
  double x[2] = {opaque(0), 2};
#pragma acc parallel loop copy(x)
  for (int i = 0; i < 2; i++) x[i] = 1 / x[i];
  CHECK(x[0] == INFINITY, 1), CHECK(x[1], 0.5);
  return ok();
}
