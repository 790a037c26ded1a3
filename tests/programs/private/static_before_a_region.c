// A static that an included file declares before a region is firstprivate there, like any other scalar.
#include "../expect.h"

int main(void) {
#include "static_before_a_region.inc"
  int a[1000], steps = opaque(3);
#pragma acc parallel loop copyout(a)
  for (int i = 0; i < 1000; i++) {
    temporary = i;
    for (int j = 1; j <= steps; j++) temporary += j;
    a[i] = temporary;
  }
  CHECK_EACH(i, 1000, a[i], i + 6);
  return ok();
}
