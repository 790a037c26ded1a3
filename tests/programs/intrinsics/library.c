// The functions of <math.h>, <complex.h> and <string.h> give in a kernel what they give on the host.
// flags: -fno-builtin -D_GNU_SOURCE
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SEEDS = 8, MOST = 320 };
typedef struct { int count, line[MOST]; double value[MOST], tolerance[MOST]; } Record;

static void record(Record *r, int line, double tolerance, const double *values, size_t count) {
  for (size_t i = 0; i < count; i++, r->count++) r->line[r->count] = line, r->value[r->count] = values[i], r->tolerance[r->count] = tolerance;
}

#define PUT(...) record(r, __LINE__, tolerance, (double[]){__VA_ARGS__}, sizeof (double[]){__VA_ARGS__} / sizeof(double))
#define PARTS(f, ...) creal(f(__VA_ARGS__)), cimag(f(__VA_ARGS__))

#define MATHS(Real, F)                                                                                                                         \
  static void maths##F(Record *r, Real x, Real y, int n, double tolerance) {                                                                   \
    int power, quotient;                                                                                                                       \
    Real whole, fraction = modf##F(y, &whole), mantissa = frexp##F(y, &power), rest = remquo##F(y, x, &quotient);                              \
    PUT(acos##F(x), asin##F(x), atan##F(y), atan2##F(x, y), cos##F(y), sin##F(y), tan##F(y), acosh##F(1 + x), asinh##F(y));                    \
    PUT(atanh##F(x), cosh##F(y), sinh##F(y), tanh##F(y), exp##F(y), exp2##F(y), expm1##F(y), mantissa, power, ilogb##F(y));                    \
    PUT(ldexp##F(x, n), log##F(x), log10##F(x), log1p##F(x), log2##F(x), logb##F(y), fraction, whole, scalbn##F(x, n));                        \
    PUT(scalbln##F(x, n), cbrt##F(y), fabs##F(y), hypot##F(x, y), pow##F(x, y), sqrt##F(x), erf##F(y), erfc##F(y));                            \
    PUT(lgamma##F(x), tgamma##F(x), ceil##F(y), floor##F(y), nearbyint##F(y), rint##F(y), lrint##F(y), llrint##F(y));                          \
    PUT(round##F(y), lround##F(y), llround##F(y), trunc##F(y), fmod##F(y, x), remainder##F(y, x), rest, quotient % 8);                         \
    PUT(copysign##F(x, y), isnan(nan##F("")) != 0, nextafter##F(x, y) > x, fdim##F(x, y), fmax##F(x, y), fmin##F(x, y));                       \
    PUT(fma##F(x, y, n), fpclassify(y), isfinite(y) != 0, isinf(y) != 0, isnormal(y) != 0, signbit(y) != 0, isgreater(x, y));                  \
    PUT(isgreaterequal(x, y), isless(x, y), islessequal(x, y), islessgreater(x, y), isunordered(x, y));                                        \
  }                                                                                                                                            \
  static void complexes##F(Record *r, Real _Complex z, double tolerance) {                                                                     \
    PUT(PARTS(cacos##F, z), PARTS(casin##F, z), PARTS(catan##F, z), PARTS(ccos##F, z), PARTS(csin##F, z), PARTS(ctan##F, z));                  \
    PUT(PARTS(cacosh##F, z), PARTS(casinh##F, z), PARTS(catanh##F, z), PARTS(ccosh##F, z), PARTS(csinh##F, z));                                \
    PUT(PARTS(ctanh##F, z), PARTS(cexp##F, z), PARTS(clog##F, z), PARTS(cpow##F, z, z), PARTS(csqrt##F, z), PARTS(conj##F, z));                \
    PUT(PARTS(cproj##F, z), cabs##F(z), carg##F(z), cimag##F(z), creal##F(z));                                                                 \
    PUT(1e18 * creal##F(clog##F(1 + I * 1e-9 * cimag##F(z))), isinf(cimag##F(csqrt##F(__builtin_complex(creal##F(z), (Real)INFINITY)))) != 0); \
  }

MATHS(double, )
MATHS(float, f)

static int sign(int x) { return (x > 0) - (x < 0); }
static double at(const void *found, const char *text) { return found ? (const char *)found - text : -1; }

static void strings(Record *r, int n) {
  const double tolerance = 0;
  char text[48] = "a,bb;;cab,d", other[48], *rest, part[3] = {'a' + n % 4, n > 3 ? 'b' : 0};
  memset(other, '#', sizeof other);
  PUT(strlen(text + n), strnlen(text, 2 * n), sign(strcmp(text + n, part)), sign(strncmp(text + n, part, 1)), sign(strcoll(text, part)));
  PUT(sign(memcmp(text + n, part, 2)), at(memchr(text, *part, 8), text), at(strchr(text, part[1]), text), at(strrchr(text, *part), text));
  PUT(strspn(text + 2, part), strcspn(text, part), at(strpbrk(text + n, part), text), at(strstr(text, part), text), at(strstr(text, ""), text));
  strncat(strcat(strcpy(other, part), text + n), text, n);
  strncpy(other + 24, part, n), memcpy(other + 32, text, n), memmove(other + 33, other + 32, n);
  PUT(at(stpcpy(other + 42, part), other), at(memccpy(other + 45, text + n, ';', 2), other));
  for (size_t i = 0; i < sizeof other; i++) PUT(other[i]);
  PUT(strxfrm(other, text, sizeof other), strcmp(other, text));
  char *copy = strdup(text + n), *start = strndup(text, n);
  for (char *word = strtok_r(copy, ",;", &rest); word; word = strtok_r(0, ",;", &rest)) PUT(word - copy, strlen(word));
  PUT(strlen(start));
  free(copy), free(start);
}

static void compute(Record *r, int seed) {
  // Every quadrant, both sides of each branch cut, and a point near zero.
  const double points[SEEDS][2] = {{.3, .4}, {-1.5, 2}, {-.7, -.2}, {3, -1}, {2, 0.}, {-2, -0.}, {-0., 3}, {1e-9, -2e-9}};
  double _Complex z = __builtin_complex(points[seed][0], points[seed][1]);
  maths(r, (seed + 1) / 9.5, seed - 3.25, seed, 1e-13), mathsf(r, (seed + 1) / 9.5, seed - 3.25, seed, 2e-5);
  complexes(r, z, 1e-13), complexesf(r, z, 2e-5);
  strings(r, seed);
}

int main(void) {
  static Record got[SEEDS], want[SEEDS];
#pragma acc parallel loop copy(got)
  for (int seed = 0; seed < SEEDS; seed++) compute(&got[seed], seed);
  for (int seed = 0; seed < SEEDS; seed++) {
    compute(&want[seed], seed);
    if (got[seed].count != want[seed].count || want[seed].count > MOST) return puts("the counts are wrong"), 1;
    for (int i = 0; i < want[seed].count; i++) {
      double x = got[seed].value[i], y = want[seed].value[i];
      if (!(fabs(x - y) <= want[seed].tolerance[i] * fabs(y))) return printf("seed %d, value %d, line %d: %g and not %g\n", seed, i, want[seed].line[i], x, y), 1;
    }
  }
  puts("ok");
}
