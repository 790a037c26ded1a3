// Checks that a file whose complex atomics are all sums adds to the parts with no lock.
// ptx: atom.
// ptx-not: exch
#include <complex.h>

#include "../expect.h"

int main(void) {
  double complex bins[3] = {0}, factor = opaque(2) * I;
  float complex small = 0;
#pragma acc parallel loop copy(small)
  for (int i = 0; i < 30000; i++) {
#pragma acc atomic
    bins[i % 3] += factor * (1 + I);
#pragma acc atomic
    small = small - I;
  }
  CHECK_EACH(k, 3, creal(bins[k]), -20000);
  CHECK_EACH(k, 3, cimag(bins[k]), 20000);
  CHECK(crealf(small), 0), CHECK(cimagf(small), -30000);
  return ok();
}
