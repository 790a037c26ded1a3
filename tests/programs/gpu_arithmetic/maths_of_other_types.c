// libdevice has only scalars of two sizes, and its roots are exact only when it is told that they must be.
// flags: -lm
// ptx-not: callprototype
// ptx-not: sqrt.approx
#include <math.h>

#include "../expect.h"

typedef float Four __attribute__((vector_size(16)));
enum { N = 8 };

int main(void) {
  Four fours[N];
  _Float16 halves[N];
  float sides[N];
  for (int i = 0; i < N; i++) fours[i] = (Four){0, 1, 2, i}, halves[i] = i, sides[i] = 3 * i;
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    fours[i] = __builtin_elementwise_exp(fours[i]);
    halves[i] = __builtin_elementwise_exp2(halves[i]);
    sides[i] = hypotf(sides[i], 4 * i);
  }
  for (int i = 0; i < N; i++) {
    CHECK_NEAR(fours[i][1], exp(1), 1e-6), CHECK_NEAR(fours[i][3], exp(i), 1e-6);
    CHECK((float)halves[i], 1 << i), CHECK(sides[i], 5 * i);
  }
  return ok();
}
