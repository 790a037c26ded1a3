// The maths library at zeros, infinities, NaNs, ties and denormals must do as the host's. Exact functions have no slack.
// flags: -lm -D_GNU_SOURCE
// ptx-not: callprototype
#include <float.h>
#include <math.h>

#include "../expect.h"

#define EXACT(X) \
  X(sqrt, x) X(fabs, x) X(floor, x) X(ceil, x) X(trunc, x) X(round, x) X(rint, x) X(nearbyint, x) X(logb, x) X(ilogb, x) \
  X(lround, small) X(llround, small) X(lrint, small) X(llrint, small) X(fmod, x, y) X(remainder, x, y) X(fdim, x, y) \
  X(remquo, x, y, &whole) X(copysign, x, y) X(fma, x, y, x) X(ldexp, x, n) X(scalbn, x, 400 * n) X(nextafter, x, y) \
  X(frexp, x, &whole) X(modf, x, &part)
#define CLOSE(X) \
  X(cbrt, x) X(exp, x) X(exp2, x) X(exp10, x) X(expm1, x) X(log, x) X(log2, x) X(log10, x) X(log1p, x) X(sin, x) \
  X(cos, x) X(tan, x) X(asin, x) X(acos, x) X(atan, x) X(sinh, x) X(cosh, x) X(tanh, x) X(asinh, x) X(acosh, x) \
  X(atanh, x) X(erf, x) X(erfc, x) X(tgamma, x) X(lgamma, x) X(pow, x, y) X(atan2, x, y) X(hypot, x / 2, y / 2) \
  X(j0, small) X(j1, small) X(y0, small) X(y1, small) X(fmin, x, y + 4) X(fmax, x, y + 4)
#define AS_DOUBLE(name, ...) *out++ = name(__VA_ARGS__);
#define AS_FLOAT(name, ...) *out++ = name##f(__VA_ARGS__);
#define NAME(name, ...) #name,
#define ONE(...) +1

static const char *const names[] = {EXACT(NAME) CLOSE(NAME)};
enum { EXACTS = EXACT(ONE), COUNT = EXACTS CLOSE(ONE), POINTS = 16 };

#define ALL(function, Real, AS, LEAST, MOST) \
  static void function(int pair, double *out) { \
    const Real points[POINTS] = {0, -0.0, 1, -1, 0.5, -0.5, 2.5, -3, 0.49999997f, 7.25, LEAST, -LEAST, MOST, INFINITY, -INFINITY, NAN}; \
    Real x = points[pair / POINTS], y = points[pair % POINTS], small = x > -9 && x < 9 && (x > 0.1 || x < -0.1) ? x : 0, part; \
    int n = pair % POINTS - POINTS / 2, whole; \
    EXACT(AS) CLOSE(AS) \
  }
ALL(doubles, double, AS_DOUBLE, DBL_TRUE_MIN, DBL_MAX)
ALL(floats, float, AS_FLOAT, FLT_TRUE_MIN, FLT_MAX)

static int differences(const double *got, const double *want, double slack, double least, int pair) {
  int count = 0;
  for (int k = 0; k < COUNT; k++) {
    int same = isnan(want[k]) ? isnan(got[k]) : got[k] == want[k] && (!signbit(got[k]) == !signbit(want[k]));
    int close = k >= EXACTS && want[k] != 0 && isfinite(want[k]) && fabs(got[k] - want[k]) <= slack * fabs(want[k]) + 8 * least;
    if (!same && !close) count++, printf("%s at points %d and %d: got %a, want %a\n", names[k], pair / POINTS, pair % POINTS, got[k], want[k]);
  }
  return count;
}

int main(void) {
  static double wide[POINTS * POINTS][COUNT], narrow[POINTS * POINTS][COUNT], want[COUNT];
#pragma acc parallel loop copyout(wide, narrow)
  for (int pair = 0; pair < POINTS * POINTS; pair++) doubles(pair, wide[pair]), floats(pair, narrow[pair]);
  int wrong = 0;
  for (int pair = 0; pair < POINTS * POINTS; pair++) {
    doubles(opaque(pair), want), wrong += differences(wide[pair], want, 1e-13, DBL_TRUE_MIN, pair);
    floats(opaque(pair), want), wrong += differences(narrow[pair], want, 1e-5, FLT_TRUE_MIN, pair);
  }
  CHECK(wrong, 0);
  return ok();
}
