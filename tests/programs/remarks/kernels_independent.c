// Checks the remarks for an independent loop under kernels.
// targets: check gpu
#include "../expect.h"

int main(void) {
  int a[101] = {0};
#pragma acc kernels // info: Generating implicit copy(
  {
#pragma acc loop independent
    for (int i = 0; i < 101; i++) a[i] += i; // info: Loop is parallelizable // info: #pragma acc loop gang, vector(
  }
  CHECK_EACH(i, 101, a[i], i);
  return ok();
}
