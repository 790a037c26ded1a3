// A GPU adds to a half in one instruction.
// ptx: add.noftz.f16
// ptx-not: atom.relaxed.gpu.global.cas
#include "../expect.h"

int main(void) {
  _Float16 bins[4] = {0}, step = 0.5;
#pragma acc parallel loop copy(bins)
  for (int i = 0; i < 400; i++) {
#pragma acc atomic
    bins[i % 4] += 2;
#pragma acc atomic
    bins[i % 4] -= step;
  }
  CHECK_EACH(i, 4, bins[i], 150);
  return ok();
}
