// Atomic additions to neighbouring halves are one instruction, if those lie in one word.
// ptx: red.add.noftz.f16x2
// ptx-not: atom.relaxed.gpu.global.cas
#include "../expect.h"

static void add_pairs(_Float16 *pairs) {
#pragma acc parallel loop present(pairs[0:8])
  for (int i = 0; i < 400; i++) {
#pragma acc atomic
    pairs[2 * (i % 4) + 1] += 2;
#pragma acc atomic
    pairs[2 * (i % 4)] += 1;
  }
}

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

  for (int start = 0; start < 2; start++) {
    _Float16 sums[10] = {0};
#pragma acc data copy(sums)
    add_pairs(sums + start);
    CHECK_EACH(i, 10, sums[i], i < start || i >= start + 8 ? 0 : (i - start) % 2 ? 200 : 100);
  }
  return ok();
}
