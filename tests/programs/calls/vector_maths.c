// targets: multicore
// A vector maths function is close to the scalar one, and gives the same wherever its argument falls in a loop.
#include <math.h>

#include "../expect.h"

enum { N = 5003 };
static double x[N], y[N], shifted[N];
static float narrow[N];

static void evaluate(int first, double *restrict out) {
#pragma acc parallel loop
  for (int i = first; i < N; i++) // info: vector form of erfc // info: vector form of log
    out[i] = erfc(x[i]) + pow(x[i], 2) * log(x[i]) + sin(x[i] * 100);
}

int main(void) {
  for (int i = 0; i < N; i++) x[i] = narrow[i] = (i + 1) / 1024.0;
  evaluate(opaque(0), y);
  for (int i = 0; i < N; i++) CHECK_NEAR(y[i], erfc(x[i]) + pow(x[i], 2) * log(x[i]) + sin(x[i] * 100), 1e-14);
  for (int first = 1; first < 8; first++) {
    evaluate(opaque(first), shifted);
    CHECK_EACH(i, N - first, shifted[first + i], y[first + i]);
  }
#pragma acc parallel loop
  for (int i = 0; i < N; i++) narrow[i] = expf(-narrow[i]); // info: vector form of expf
  for (int i = 0; i < N; i++) CHECK_NEAR(narrow[i], exp(-x[i]), 1e-6);

  // Results that programs expect to be exact stay so.
  static int digits[N];
  static double powers[N];
  for (int i = 0; i < N; i++) x[i] = pow(10, i % 16);
#pragma acc parallel loop
  for (int i = 0; i < N; i++) powers[i] = log10(x[i]);
#pragma acc parallel loop
  for (int i = 0; i < N; i++) digits[i] = log(x[i]) / log(10.0);
  CHECK_EACH(i, N, powers[i], i % 16);
  CHECK_EACH(i, N, digits[i], (int)(log(x[i]) / log(10.0)));
  return ok();
}
