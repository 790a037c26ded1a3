// flags: -lm
#define _DEFAULT_SOURCE
#include <math.h>

#include "../expect.h"

int main(void) {
  double got[7][4], x = opaque(5) / 2.0;
#pragma acc parallel loop copyout(got)
  for (int i = 0; i < 7; i++)
    got[i][0] = jn(i - 3, x), got[i][1] = yn(i - 3, x), got[i][2] = jnf(i - 3, x), got[i][3] = ynf(i - 3, x);
  for (int i = 0; i < 28; i++) CHECK_NEAR(got[i / 4][i % 4], (i % 2 ? yn : jn)(i / 4 - 3, x), 1e-5);
  return ok();
}
