// Checks that each data clause moves data only in its own direction, and not at all when the data is present.
// targets: check gpu
// check: allow=stale
#include "../expect.h"

int main(void) {
  int in[53], out[53], both[53], made[53];
  for (int i = 0; i < 53; i++) in[i] = 1, out[i] = 2, both[i] = 3, made[i] = 4;
#pragma acc data copyin(in) copyout(out) copy(both) create(made)
  {
    in[7] = both[7] = 1000;
#pragma acc parallel loop copy(in, made) copyin(both) copyout(out)
    for (int i = 0; i < 53; i++) {
      made[i] = in[i] + both[i];
      out[i] = made[i] + i;
      both[i] += 10;
      in[i] = -1;
    }
    CHECK_EACH(i, 53, out[i], 2);
  }
  CHECK_EACH(i, 53, in[i], i == 7 ? 1000 : 1);
  CHECK_EACH(i, 53, out[i], 4 + i);
  CHECK_EACH(i, 53, both[i], 13);
  CHECK_EACH(i, 53, made[i], 4);
  return ok();
}
