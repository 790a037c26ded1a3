// Checks that reductions into a present scalar accumulate on the device and reach the host only when asked.
// targets: check gpu
// check: allow=stale
#include "../expect.h"

int main(void) {
  double sum = 1, scaled[53];
#pragma acc data copy(sum)
  {
    for (int pass = 0; pass < 3; pass++) {
#pragma acc parallel loop reduction(+:sum)
      for (int i = 0; i < 301; i++) sum += i;
    }
    CHECK(sum, 1);
#pragma acc parallel loop copyout(scaled)
    for (int i = 0; i < 53; i++) scaled[i] = sum * i;
  }
  CHECK(sum, 1 + 3 * 45150);
  CHECK_EACH(i, 53, scaled[i], sum * i);
  return ok();
}
