/* `<complex.h>`, and the helpers for complex arithmetic. */

/* `F` is the suffix of the real functions, and `C` the letter in the names of the compiler's own helpers. */
#define COMPLEX(Real, F, C)                                                                                                                 \
  static Real _Complex make##F(Real re, Real im) { return __builtin_complex(re, im); }                                                      \
  /* Called when the plain product has a NaN in it: an infinite factor still makes an infinite product. */                                  \
  Real _Complex __mul##C##c3(Real a, Real b, Real c, Real d) {                                                                              \
    int infinite = __builtin_isinf(a) || __builtin_isinf(b) || __builtin_isinf(c) || __builtin_isinf(d);                                    \
    Real re = a * c - b * d, im = a * d + b * c;                                                                                            \
    int zero = (a == 0 && b == 0) || (c == 0 && d == 0);                                                                                    \
    return make##F(re != re && im != im && infinite && !zero ? __builtin_inf##F() : re, im);                                                \
  }                                                                                                                                         \
  /* Scaled by the larger part of the divisor, so that its square doesn't overflow. */                                                      \
  Real _Complex __div##C##c3(Real a, Real b, Real c, Real d) {                                                                              \
    if (c == 0 && d == 0) return make##F(a / c, b / c);                                                                                     \
    if (__builtin_isinf(c) && __builtin_isinf(d) && __builtin_isfinite(a) && __builtin_isfinite(b)) return 0;                               \
    if (__builtin_fabs##F(c) < __builtin_fabs##F(d)) {                                                                                      \
      Real ratio = c / d, scale = c * ratio + d;                                                                                            \
      return make##F((a * ratio + b) / scale, (b * ratio - a) / scale);                                                                     \
    }                                                                                                                                       \
    Real ratio = d / c, scale = d * ratio + c;                                                                                              \
    return make##F((b * ratio + a) / scale, (b - a * ratio) / scale);                                                                       \
  }                                                                                                                                         \
  Real cabs##F(Real _Complex z) { return __builtin_hypot##F(__real__ z, __imag__ z); }                                                      \
  Real carg##F(Real _Complex z) { return __builtin_atan2##F(__imag__ z, __real__ z); }                                                      \
  Real _Complex cexp##F(Real _Complex z) {                                                                                                  \
    Real length = __builtin_exp##F(__real__ z), angle = __imag__ z;                                                                         \
    return make##F(length * __builtin_cos##F(angle), angle == 0 ? angle : length * __builtin_sin##F(angle));                                \
  }                                                                                                                                         \
  /* Near the unit circle, the length would have lost the digits that its logarithm needs. */                                               \
  Real _Complex clog##F(Real _Complex z) {                                                                                                  \
    Real x = __builtin_fabs##F(__real__ z), y = __builtin_fabs##F(__imag__ z), big = x < y ? y : x, small = x < y ? x : y;                  \
    Real excess = __builtin_fma##F(small, small, (big - 1) * (big + 1));                                                                    \
    return make##F(big > 0.5 && big < 2 ? __builtin_log1p##F(excess) / 2 : __builtin_log##F(cabs##F(z)), carg##F(z));                       \
  }                                                                                                                                         \
  Real _Complex cpow##F(Real _Complex z, Real _Complex w) {                                                                                 \
    return z == 0 ? (w == 0 ? 1 : __real__ w < 0 ? __builtin_inf##F() : 0) : cexp##F(w * clog##F(z));                                       \
  }                                                                                                                                         \
  Real _Complex csqrt##F(Real _Complex z) {                                                                                                 \
    Real re = __real__ z, im = __imag__ z, big = __builtin_sqrt##F(__builtin_fabs##F(re) / 2 + cabs##F(z) / 2);                             \
    if (big == 0 || __builtin_isinf(im)) return make##F(__builtin_fabs##F(im), im);                                                         \
    Real small = __builtin_fabs##F(im) / (2 * big);                                                                                         \
    return make##F(re < 0 ? small : big, __builtin_copysign##F(re < 0 ? big : small, im));                                                  \
  }                                                                                                                                         \
  Real _Complex csin##F(Real _Complex z) {                                                                                                  \
    Real re = __real__ z, im = __imag__ z;                                                                                                  \
    return make##F(__builtin_sin##F(re) * __builtin_cosh##F(im), __builtin_cos##F(re) * __builtin_sinh##F(im));                             \
  }                                                                                                                                         \
  Real _Complex ccos##F(Real _Complex z) {                                                                                                  \
    Real re = __real__ z, im = __imag__ z;                                                                                                  \
    return make##F(__builtin_cos##F(re) * __builtin_cosh##F(im), -__builtin_sin##F(re) * __builtin_sinh##F(im));                            \
  }                                                                                                                                         \
  Real creal##F(Real _Complex z) { return __real__ z; }                                                                                     \
  Real cimag##F(Real _Complex z) { return __imag__ z; }                                                                                     \
  Real _Complex conj##F(Real _Complex z) { return make##F(__real__ z, -__imag__ z); }                                                       \
  Real _Complex cproj##F(Real _Complex z) {                                                                                                 \
    int infinite = __builtin_isinf(__real__ z) || __builtin_isinf(__imag__ z);                                                              \
    return infinite ? make##F(__builtin_inf##F(), __builtin_copysign##F(0, __imag__ z)) : z;                                                \
  }                                                                                                                                         \
  /* Products with i and with -i, which keep the signs of zeros. */                                                                         \
  static Real _Complex left##F(Real _Complex z) { return make##F(-__imag__ z, __real__ z); }                                                \
  static Real _Complex right##F(Real _Complex z) { return make##F(__imag__ z, -__real__ z); }                                               \
  Real _Complex csinh##F(Real _Complex z) { return right##F(csin##F(left##F(z))); }                                                         \
  Real _Complex ccosh##F(Real _Complex z) { return ccos##F(left##F(z)); }                                                                   \
  /* These follow Kahan's formulas, which lose no digits near zero or along the branch cuts. */                                             \
  Real _Complex ctanh##F(Real _Complex z) {                                                                                                 \
    Real re = __real__ z, t = __builtin_tan##F(__imag__ z), b = 1 + t * t;                                                                  \
    if (__builtin_fabs##F(re) > 20) return make##F(__builtin_copysign##F(1, re), 4 * t / b * __builtin_exp##F(-2 * __builtin_fabs##F(re))); \
    Real s = __builtin_sinh##F(re), scale = 1 + b * s * s;                                                                                  \
    return make##F(b * __builtin_sqrt##F(1 + s * s) * s / scale, t / scale);                                                                \
  }                                                                                                                                         \
  Real _Complex ctan##F(Real _Complex z) { return right##F(ctanh##F(left##F(z))); }                                                         \
  Real _Complex casin##F(Real _Complex z) {                                                                                                 \
    Real _Complex a = csqrt##F(make##F(1 - __real__ z, -__imag__ z)), b = csqrt##F(make##F(1 + __real__ z, __imag__ z));                    \
    Real re = __builtin_atan2##F(__real__ z, __real__ a * __real__ b - __imag__ a * __imag__ b);                                            \
    return make##F(re, __builtin_asinh##F(__real__ a * __imag__ b - __imag__ a * __real__ b));                                              \
  }                                                                                                                                         \
  Real _Complex cacos##F(Real _Complex z) {                                                                                                 \
    Real _Complex a = csqrt##F(make##F(1 - __real__ z, -__imag__ z)), b = csqrt##F(make##F(1 + __real__ z, __imag__ z));                    \
    return make##F(2 * __builtin_atan2##F(__real__ a, __real__ b), __builtin_asinh##F(__real__ b * __imag__ a - __imag__ b * __real__ a));  \
  }                                                                                                                                         \
  Real _Complex casinh##F(Real _Complex z) { return right##F(casin##F(left##F(z))); }                                                       \
  Real _Complex cacosh##F(Real _Complex z) {                                                                                                \
    Real _Complex w = cacos##F(z);                                                                                                          \
    return make##F(__builtin_fabs##F(__imag__ w), __builtin_copysign##F(__real__ w, __imag__ z));                                           \
  }                                                                                                                                         \
  Real _Complex catanh##F(Real _Complex z) {                                                                                                \
    Real x = __builtin_fabs##F(__real__ z), y = __imag__ z, distance = __builtin_hypot##F(1 - x, y);                                        \
    Real re = __builtin_log1p##F(4 * (x / distance) / distance) / 4;                                                                        \
    return make##F(__builtin_copysign##F(re, __real__ z), __builtin_atan2##F(y, ((1 - x) * (1 + x) - y * y) / 2) / 2);                      \
  }                                                                                                                                         \
  Real _Complex catan##F(Real _Complex z) { return right##F(catanh##F(left##F(z))); }

COMPLEX(double, , d)
COMPLEX(float, f, s)
