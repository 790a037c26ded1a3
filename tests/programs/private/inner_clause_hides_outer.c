// Checks that a loop's private copy ends with the loop, leaving the enclosing copy untouched.
#include "../expect.h"

int main(void) {
  int t = -1, inner[5][67], after[5];
#pragma acc parallel loop gang private(t) copyout(inner, after)
  for (int g = 0; g < 5; g++) {
    t = 100 * g;
#pragma acc loop vector private(t)
    for (int v = 0; v < 67; v++) {
      t = v + g;
      inner[g][v] = t;
    }
#pragma acc loop seq private(t)
    for (int k = 0; k < 3; k++) {
      t = k;
      inner[g][0] += t;
    }
    after[g] = t;
  }
  CHECK(t, -1);
  CHECK_EACH(g, 5, after[g], 100 * g);
  for (int g = 0; g < 5; g++) CHECK_EACH(v, 67, inner[g][v], v + g + 3 * (v == 0));
  return ok();
}
