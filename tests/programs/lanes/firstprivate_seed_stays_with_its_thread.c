// Each thread steps its own copy of a `firstprivate` seed, so the loop keeps its lanes.
// flags: -mp=gpu
#include "../expect.h"

int main(void) {
  int steps[500], seed = 100;
#pragma omp target teams distribute parallel for firstprivate(seed) map(from:steps)
  for (int i = 0; i < 500; i++) { // info: gang, vector
    seed = seed % 1000 + 1;
    steps[i] = seed;
  }
  CHECK_EACH(i, 500, steps[i] > 100 && steps[i] <= 600, 1);
  return ok();
}
