/* Numeric intrinsics. `F` is the suffix of C's functions, and `LETTER` starts the name of the complex power. */

/* Any larger power of two overflows or underflows alike. */
static int clamped(i64 power) { return power > 9999 ? 9999 : power < -9999 ? -9999 : power; }

/* The square is taken in two parts, as its rounding error would be magnified. Where `erfc` underflows, the asymptotic series serves. */
static double scaled_erfc(double x) {
  double square = x * x, sum = 1, term = 1;
  if (x < -27) return __builtin_inf();
  if (!(x > 25)) return __builtin_exp(square) * (1 + __builtin_fma(x, x, -square)) * __builtin_erfc(x);
  for (int n = 1; n < 9; n++) sum += term *= -(2 * n - 1) / (2 * square);
  return sum * 0.56418958354775628695 / x;
}

static void *allocate_orders(Descriptor *result, int type, int kind, int first, int last, WHERE) {
  of_type(result, type, kind, 1);
  shape(result, 0, last < first ? 0 : last - first + 1);
  return allocate(result, HERE), result->base;
}

#define REAL(KIND, Real, F, LETTER, DIGITS, TINY)                                                                                   \
  Real RUNTIME(ModReal##KIND)(Real x, Real p, WHERE) { return __builtin_fmod##F(x, p); }                                            \
  Real RUNTIME(ModuloReal##KIND)(Real x, Real p, WHERE) {                                                                           \
    Real rest = __builtin_isinf(p) ? __builtin_nan##F("") : __builtin_fmod##F(x, p);                                                \
    return rest != 0 && (rest < 0) != (p < 0) ? rest + p : rest;                                                                    \
  }                                                                                                                                 \
  /* Scaled by the largest element so far, so that no square overflows. */                                                          \
  Real RUNTIME(Norm2_##KIND)(const Descriptor *array, WHERE, int dimension) {                                                       \
    double largest = 0, sum = 0;                                                                                                    \
    for (i64 i = 0, all = count(array); i < all; i++) {                                                                             \
      double x = __builtin_fabs(*(Real *)element(array, i));                                                                        \
      if (x > largest) sum = 1 + sum * (largest / x) * (largest / x), largest = x;                                                  \
      else if (x != 0) sum += (x / largest) * (x / largest);                                                                        \
    }                                                                                                                               \
    return largest * __builtin_sqrt(sum);                                                                                           \
  }                                                                                                                                 \
  int RUNTIME(Exponent##KIND##_4)(Real x) { return !__builtin_isfinite(x) ? __INT_MAX__ : x == 0 ? 0 : __builtin_ilogb##F(x) + 1; } \
  Real RUNTIME(Scale##KIND)(Real x, i64 power) { return __builtin_scalbn##F(x, clamped(power)); }                                   \
  Real RUNTIME(Fraction##KIND)(Real x) {                                                                                            \
    return __builtin_isfinite(x) ? __builtin_scalbn##F(x, -RUNTIME(Exponent##KIND##_4)(x)) : __builtin_nan##F("");                  \
  }                                                                                                                                 \
  Real RUNTIME(SetExponent##KIND)(Real x, i64 power) { return RUNTIME(Scale##KIND)(RUNTIME(Fraction##KIND)(x), power); }            \
  Real RUNTIME(RRSpacing##KIND)(Real x) { return __builtin_scalbn##F(__builtin_fabs##F(RUNTIME(Fraction##KIND)(x)), DIGITS); }      \
  Real RUNTIME(Spacing##KIND)(Real x) {                                                                                             \
    if (!__builtin_isfinite(x)) return __builtin_nan##F("");                                                                        \
    return x == 0 ? TINY : __builtin_fmax##F(__builtin_scalbn##F(1, RUNTIME(Exponent##KIND##_4)(x) - DIGITS), TINY);                \
  }                                                                                                                                 \
  Real _Complex RUNTIME(LETTER##powk)(Real _Complex z, i64 power) {                                                                 \
    Real _Complex result = 1;                                                                                                       \
    for (i64 left = power; left; left /= 2, z *= z)                                                                                 \
      if (left % 2) result *= z;                                                                                                    \
    return power < 0 ? 1 / result : result;                                                                                         \
  }                                                                                                                                 \
  Real _Complex RUNTIME(LETTER##powi)(Real _Complex z, int power) { return RUNTIME(LETTER##powk)(z, power); }                       \
  Real RUNTIME(ErfcScaled##KIND)(Real x) { return scaled_erfc(x); }                                                                 \
  /* The orders from `first` to `last`, by recurrence from the two that flang has computed. */                                      \
  void RUNTIME(BesselJn_##KIND)(Descriptor *result, int first, int last, Real x, Real at_last, Real before_last, WHERE) {           \
    Real *values = allocate_orders(result, REAL##KIND, KIND, first, last, HERE);                                                    \
    for (int n = last, i = last - first; n >= first; n--, i--)                                                                      \
      values[i] = n == last ? at_last : n == last - 1 ? before_last : 2 / x * (n + 1) * values[i + 1] - values[i + 2];              \
  }                                                                                                                                 \
  void RUNTIME(BesselYn_##KIND)(Descriptor *result, int first, int last, Real x, Real at_first, Real after_first, WHERE) {          \
    Real *values = allocate_orders(result, REAL##KIND, KIND, first, last, HERE);                                                    \
    for (int n = first, i = 0; n <= last; n++, i++)                                                                                 \
      values[i] = i == 0 ? at_first : i == 1 ? after_first : 2 / x * (n - 1) * values[i - 1] - values[i - 2];                       \
  }                                                                                                                                 \
  void RUNTIME(BesselJnX0_##KIND)(Descriptor *result, int first, int last, WHERE) {                                                 \
    Real *values = allocate_orders(result, REAL##KIND, KIND, first, last, HERE);                                                    \
    for (int n = first; n <= last; n++) values[n - first] = n == 0;                                                                 \
  }                                                                                                                                 \
  void RUNTIME(BesselYnX0_##KIND)(Descriptor *result, int first, int last, WHERE) {                                                 \
    Real *values = allocate_orders(result, REAL##KIND, KIND, first, last, HERE);                                                    \
    for (int n = first; n <= last; n++) values[n - first] = -__builtin_inf##F();                                                    \
  }

REAL(4, float, f, c, __FLT_MANT_DIG__, __FLT_MIN__)
REAL(8, double, , z, __DBL_MANT_DIG__, __DBL_MIN__)

int RUNTIME(SelectedIntKind)(WHERE, const void *range, int kind) {
  i64 digits = load_integer(range, kind);
  return digits <= 2 ? 1 : digits <= 4 ? 2 : digits <= 9 ? 4 : digits <= 18 ? 8 : digits <= 38 ? 16 : -1;
}

/* `nearest` raises a flag at the ends of the range, and a device has none. */
int RUNTIME(MapException)(int flags) { return 0; }
void RUNTIME(feraiseexcept)(int flags) {}

/* Each number is SplitMix64's scrambling of a count that no other gets. */
void RUNTIME(RandomNumber)(const Descriptor *harvest, WHERE) {
  if (harvest->type != REAL4 && harvest->type != REAL8) fail("a kernel's `random_number` takes reals of 4 or 8 bytes", HERE);
  u64 first = __gangway_draw(count(harvest));
  for (i64 i = 0, all = count(harvest); i < all; i++) {
    u64 bits = (first + i + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9, bits = (bits ^ bits >> 27) * 0x94d049bb133111eb, bits ^= bits >> 31;
    if (harvest->type == REAL4) *(float *)element(harvest, i) = (bits >> 40) * 0x1p-24f;
    else *(double *)element(harvest, i) = (bits >> 11) * 0x1p-53;
  }
}

/* The device's own clock, in the units that the host's has for each kind. */
i64 RUNTIME(SystemClockCountRate)(int kind) { return kind >= 8 ? 1000000000 : kind >= 2 ? 1000 : 10; }
i64 RUNTIME(SystemClockCountMax)(int kind) { return (u64)-1 >> (kind >= 8 ? 1 : 65 - 8 * kind); }
i64 RUNTIME(SystemClockCount)(int kind) {
  return __gangway_nanoseconds() / (1000000000 / RUNTIME(SystemClockCountRate)(kind)) & RUNTIME(SystemClockCountMax)(kind);
}

/* flang's `out_of_range` subtracts two doubles in a real of 16 bytes, and then looks only at its bits. */
void __gangway_store_wide_difference(unsigned __int128 *bits, double x, double y) {
  enum { BIAS = 16383, FRACTION_BITS = 112 };
  double sum = x - y, part = sum - x, error = (x - (sum - part)) - (y + part);
  bool is_number = __builtin_isfinite(sum) && sum != 0;
  int exponent = is_number ? __builtin_ilogb(sum) : sum == 0 ? -BIAS : BIAS + 1;
  u64 fraction = is_number ? __builtin_scalbn(__builtin_fabs(sum), 52 - exponent) - 0x1p52 : sum != sum;
  /* Below a power of two the steps are half as large. */
  if (sum < 0) error = -error;
  i64 steps = is_number ? __builtin_rint(__builtin_scalbn(error, FRACTION_BITS - exponent + (!fraction && error < 0))) : 0;
  *bits = ((unsigned __int128)(!!__builtin_signbit(sum) << 15 | exponent + BIAS) << FRACTION_BITS | (unsigned __int128)fraction << 60) + steps;
}
