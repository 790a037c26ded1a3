// Checks that threads with no iteration add nothing, and that zero trips leave the variable as it was.
#include <math.h>

#include "../expect.h"

int main(void) {
  int sizes[] = {0, 1, 2, 31, 33, 127, 129, 1025, 0};
  for (int s = 0; s < 9; s++) {
    int n = sizes[s], sum = 11;
    double high = -INFINITY;
    float low = INFINITY;
#pragma acc parallel loop reduction(+:sum) reduction(max:high) reduction(min:low)
    for (int i = 0; i < n; i++) {
      sum += i + 1;
      high = fmax(high, -1e300 * (i + 1));
      low = fminf(low, 1e30f * (i + 1));
    }
    CHECK(sum, 11 + n * (n + 1) / 2);
    if (n == 0) continue;
    CHECK(high, -1e300);
    CHECK(low, 1e30f);
  }
  return ok();
}
