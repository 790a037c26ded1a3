// The two share one reduction of the angle, and a short loop over a thread's array leaves it in registers.
// flags: -lm
// ptx-count: 8 __internal_trig_reduction_slowpathd,
// ptx-not: st.local.v2
#include <math.h>

#include "../expect.h"

enum { N = 100, TERMS = 8 };

static inline double mixed(int i) {
  double terms[2][TERMS], sum = 0;
  for (int k = 0; k < TERMS; k++) {
    double angle = i * i * 12345.678 * k + 1;
    terms[0][k] = sin(angle), terms[1][k] = cos(angle);
  }
  for (int k = 0; k < TERMS; k++) sum = sum / 2 + terms[0][k] - 3 * terms[1][TERMS - 1 - k];
  return sum;
}

int main(void) {
  double got[N];
#pragma acc parallel loop copyout(got)
  for (int i = 0; i < N; i++) got[i] = mixed(i);
  for (int i = 0; i < N; i++) CHECK_NEAR(got[i], mixed(i), 1e-5);
  return ok();
}
