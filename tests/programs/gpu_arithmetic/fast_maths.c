// flags: -gpu=fastmath
// ptx: sqrt.approx.ftz.f32 // ptx: sin.approx // ptx-not: div.rn.f32 // ptx: div.rn.f64
#include <math.h>

#include "../expect.h"

int main(void) {
  float narrow[100];
  double wide[100];
#pragma acc parallel loop copyout(narrow, wide)
  for (int i = 0; i < 100; i++) {
    narrow[i] = sqrtf(i) + sinf(i / 50.0f) / (i + 1);
    wide[i] = 7.0 / (i + 1);
  }
  for (int i = 0; i < 100; i++) CHECK_NEAR(narrow[i], sqrt(i) + sin(i / 50.0) / (i + 1), 1e-5);
  CHECK_EACH(i, 100, wide[i], 7.0 / (i + 1));
  return ok();
}
