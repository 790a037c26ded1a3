/* Numeric intrinsics. `F` is the suffix of C's functions, and `LETTER` starts the name of the complex power. */

/* Any larger power of two overflows or underflows alike. */
static int clamped(i64 power) { return power > 9999 ? 9999 : power < -9999 ? -9999 : power; }

#define REAL(KIND, Real, F, LETTER, DIGITS, TINY)                                                              \
  Real RUNTIME(ModReal##KIND)(Real x, Real p, WHERE) { return __builtin_fmod##F(x, p); }                       \
  Real RUNTIME(ModuloReal##KIND)(Real x, Real p, WHERE) {                                                      \
    Real rest = __builtin_isinf(p) ? __builtin_nan##F("") : __builtin_fmod##F(x, p);                           \
    return rest != 0 && (rest < 0) != (p < 0) ? rest + p : rest;                                               \
  }                                                                                                            \
  /* Scaled by the largest element so far, so that no square overflows. */                                     \
  Real RUNTIME(Norm2_##KIND)(const Descriptor *array, WHERE, int dimension) {                                  \
    double largest = 0, sum = 0;                                                                               \
    for (i64 i = 0, all = count(array); i < all; i++) {                                                        \
      double x = __builtin_fabs(*(Real *)element(array, i));                                                   \
      if (x > largest) sum = 1 + sum * (largest / x) * (largest / x), largest = x;                             \
      else if (x != 0) sum += (x / largest) * (x / largest);                                                   \
    }                                                                                                          \
    return largest * __builtin_sqrt(sum);                                                                      \
  }                                                                                                            \
  int RUNTIME(Exponent##KIND##_4)(Real x) { return !__builtin_isfinite(x) ? __INT_MAX__ : x == 0 ? 0 : __builtin_ilogb##F(x) + 1; } \
  Real RUNTIME(Scale##KIND)(Real x, i64 power) { return __builtin_scalbn##F(x, clamped(power)); }              \
  Real RUNTIME(Fraction##KIND)(Real x) {                                                                       \
    return __builtin_isfinite(x) ? __builtin_scalbn##F(x, -RUNTIME(Exponent##KIND##_4)(x)) : __builtin_nan##F(""); \
  }                                                                                                            \
  Real RUNTIME(SetExponent##KIND)(Real x, i64 power) { return RUNTIME(Scale##KIND)(RUNTIME(Fraction##KIND)(x), power); } \
  Real RUNTIME(RRSpacing##KIND)(Real x) { return __builtin_scalbn##F(__builtin_fabs##F(RUNTIME(Fraction##KIND)(x)), DIGITS); } \
  Real RUNTIME(Spacing##KIND)(Real x) {                                                                        \
    if (!__builtin_isfinite(x)) return __builtin_nan##F("");                                                   \
    return x == 0 ? TINY : __builtin_fmax##F(__builtin_scalbn##F(1, RUNTIME(Exponent##KIND##_4)(x) - DIGITS), TINY); \
  }                                                                                                            \
  Real _Complex RUNTIME(LETTER##powk)(Real _Complex z, i64 power) {                                            \
    Real _Complex result = 1;                                                                                  \
    for (i64 left = power; left; left /= 2, z *= z)                                                            \
      if (left % 2) result *= z;                                                                               \
    return power < 0 ? 1 / result : result;                                                                    \
  }                                                                                                            \
  Real _Complex RUNTIME(LETTER##powi)(Real _Complex z, int power) { return RUNTIME(LETTER##powk)(z, power); }

REAL(4, float, f, c, __FLT_MANT_DIG__, __FLT_MIN__)
REAL(8, double, , z, __DBL_MANT_DIG__, __DBL_MIN__)
