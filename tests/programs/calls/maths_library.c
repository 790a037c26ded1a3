// Checks the double and float functions of the maths library against the host's.
// flags: -lm
#include <math.h>

#include "../expect.h"

#define FUNCTIONS(X) \
  X(sqrt, x) X(cbrt, x) X(exp, x) X(exp2, x) X(expm1, x) X(log, x) X(log2, x) X(log10, x) X(log1p, x) X(sin, x) \
  X(cos, x) X(tan, x) X(asin, x) X(acos, x) X(atan, x) X(sinh, x) X(cosh, x) X(tanh, x) X(asinh, x) X(acosh, y) \
  X(atanh, x) X(erf, x) X(erfc, x) X(tgamma, y) X(fabs, -y) X(floor, -y) X(ceil, y) X(trunc, -y) X(round, y) \
  X(rint, y) X(nearbyint, y) X(lround, -y) X(llround, y) X(lrint, y) X(ilogb, y) X(logb, y) X(pow, y, x) X(pow, y, 3) \
  X(pow, 2, x) X(pow, 10, x) X(atan2, -x, y) X(hypot, x, y) X(fmod, y, x) X(remainder, y, x) X(fmin, x, y) \
  X(fmax, x, y) X(fdim, y, x) X(copysign, x, -y) X(fma, x, y, x) X(ldexp, x, i) X(scalbn, x, i) X(nextafter, x, y) \
  X(frexp, y, &exponent) X(modf, y, &whole)
#define AS_DOUBLE(name, ...) *out++ = name(__VA_ARGS__);
#define AS_FLOAT(name, ...) *out++ = name##f(__VA_ARGS__);
#define NAME(name, ...) #name,

static const char *const names[] = {FUNCTIONS(NAME) "outputs and classes"};
enum { COUNT = sizeof names / sizeof *names, POINTS = 7 };

static void doubles(int i, double *out) {
  double x = (2 * i + 1) / 16.0, y = 1.25 * i + 1.25, whole;
  int exponent;
  FUNCTIONS(AS_DOUBLE)
  *out = whole + exponent + !!isnan(sqrt(-x)) + !!isinf(y / (i - 3)) + !!signbit(-x) + abs(-i) + labs(-i);
}

static void floats(int i, double *out) {
  float x = (2 * i + 1) / 16.0f, y = 1.25f * i + 1.25f, whole;
  int exponent;
  FUNCTIONS(AS_FLOAT)
  *out = whole + exponent + !!isnan(sqrtf(-x)) + !!isfinite(y / (i - 3));
}

int main(void) {
  double wide[POINTS][COUNT], narrow[POINTS][COUNT], want[COUNT];
#pragma acc parallel loop copyout(wide, narrow)
  for (int i = 0; i < POINTS; i++) doubles(i, wide[i]), floats(i, narrow[i]);
  for (int i = 0; i < POINTS; i++) {
    doubles(i, want);
    for (int k = 0; k < COUNT; k++) expect(wide[i][k], want[k], 1e-13, names[k], i, "doubles", __LINE__);
    floats(i, want);
    for (int k = 0; k < COUNT; k++) expect(narrow[i][k], want[k], 1e-5, names[k], i, "floats", __LINE__);
  }
  return ok();
}
