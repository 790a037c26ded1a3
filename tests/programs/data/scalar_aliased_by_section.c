// Checks that a scalar in a kernels region shows the writes made to it through a pointer.
#include "../expect.h"

int main(void) {
  double s = 1, *p = &s, out[4];
#pragma acc kernels copy(p[0:1])
  for (int i = 0; i < 4; i++) {
    p[i / 4] += 1;
    out[i] = s;
  }
  CHECK_EACH(i, 4, out[i], i + 2);
  return ok();
}
