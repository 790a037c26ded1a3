// Checks that a loop's bound is read from the device's copy when that differs from the host's.
// targets: check gpu
#include "../expect.h"

int main(void) {
  int count[1] = {3}, hits[301] = {0};
#pragma acc data copyin(count) copy(hits)
  {
#pragma acc serial
    count[0] = 277;
#pragma acc parallel loop
    for (int i = 0; i < count[0]; i++) hits[i]++;
  }
  CHECK_EACH(i, 301, hits[i], i < 277);
  return ok();
}
