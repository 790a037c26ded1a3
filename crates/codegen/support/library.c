/* The parts of the C and C++ libraries that kernels on a device may call, beyond maths and output.
 *
 * This is compiled for the host, like the user's code, so the two agree on how complex values are passed. */

typedef __SIZE_TYPE__ size_t;
void *malloc(size_t);
void free(void *);
unsigned __gangway_gang(void), __gangway_worker(void), __gangway_lane(void);

int __pgi_gangidx(void) { return __gangway_gang(); }
int __pgi_workeridx(void) { return __gangway_worker(); }
int __pgi_vectoridx(void) { return __gangway_lane(); }
int __pgi_blockidx(int dimension) { return dimension == 1 ? __gangway_gang() : 0; }
int __pgi_threadidx(int dimension) { return dimension == 1 ? __gangway_lane() : dimension == 2 ? __gangway_worker() : 0; }

int abs(int x) { return x < 0 ? -x : x; }
long labs(long x) { return x < 0 ? -x : x; }
long long llabs(long long x) { return x < 0 ? -x : x; }

/* The text may name a payload, which no arithmetic keeps. */
double nan(const char *text) { return __builtin_nan(""); }
float nanf(const char *text) { return __builtin_nanf(""); }

size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length]) length++;
  return length;
}

int strncmp(const char *left, const char *right, size_t most) {
  for (; most; most--, left++, right++)
    if (*left != *right || !*left) return (unsigned char)*left - (unsigned char)*right;
  return 0;
}

int strcmp(const char *left, const char *right) { return strncmp(left, right, (size_t)-1); }

int memcmp(const void *left, const void *right, size_t size) {
  for (const unsigned char *a = left, *b = right; size; size--, a++, b++)
    if (*a != *b) return *a - *b;
  return 0;
}

/* What `_FORTIFY_SOURCE` makes of these when it knows the room at the destination. */
_Noreturn void abort(void);
void *__memcpy_chk(void *to, const void *from, size_t size, size_t room) { return size > room ? abort(), to : __builtin_memcpy(to, from, size); }
void *__memmove_chk(void *to, const void *from, size_t size, size_t room) { return size > room ? abort(), to : __builtin_memmove(to, from, size); }
void *__memset_chk(void *to, int byte, size_t size, size_t room) { return size > room ? abort(), to : __builtin_memset(to, byte, size); }

/* `new` and `delete`, plain and for arrays, with and without a size. */
void *_Znwm(size_t size) { return malloc(size); }
void *_Znam(size_t size) { return malloc(size); }
void _ZdlPv(void *object) { free(object); }
void _ZdaPv(void *object) { free(object); }
void _ZdlPvm(void *object, size_t size) { free(object); }
void _ZdaPvm(void *object, size_t size) { free(object); }

/* `F` is the suffix of the real functions, and `C` the letter in the names of the compiler's own helpers. */
#define COMPLEX(Real, F, C)                                                                                       \
  static Real _Complex make##F(Real re, Real im) { return __builtin_complex(re, im); }                            \
  /* Called when the plain product has a NaN in it: an infinite factor still makes an infinite product. */        \
  Real _Complex __mul##C##c3(Real a, Real b, Real c, Real d) {                                                    \
    int infinite = __builtin_isinf(a) || __builtin_isinf(b) || __builtin_isinf(c) || __builtin_isinf(d);          \
    Real re = a * c - b * d, im = a * d + b * c;                                                                  \
    int zero = (a == 0 && b == 0) || (c == 0 && d == 0);                                                          \
    return make##F(re != re && im != im && infinite && !zero ? __builtin_inf##F() : re, im);                      \
  }                                                                                                               \
  /* Scaled by the larger part of the divisor, so that its square doesn't overflow. */                            \
  Real _Complex __div##C##c3(Real a, Real b, Real c, Real d) {                                                    \
    if (c == 0 && d == 0) return make##F(a / c, b / c);                                                           \
    if (__builtin_fabs##F(c) < __builtin_fabs##F(d)) {                                                            \
      Real ratio = c / d, scale = c * ratio + d;                                                                  \
      return make##F((a * ratio + b) / scale, (b * ratio - a) / scale);                                           \
    }                                                                                                             \
    Real ratio = d / c, scale = d * ratio + c;                                                                    \
    return make##F((b * ratio + a) / scale, (b - a * ratio) / scale);                                             \
  }                                                                                                               \
  Real cabs##F(Real _Complex z) { return __builtin_hypot##F(__real__ z, __imag__ z); }                            \
  Real carg##F(Real _Complex z) { return __builtin_atan2##F(__imag__ z, __real__ z); }                            \
  Real _Complex cexp##F(Real _Complex z) {                                                                        \
    Real length = __builtin_exp##F(__real__ z), angle = __imag__ z;                                               \
    return make##F(length * __builtin_cos##F(angle), angle == 0 ? angle : length * __builtin_sin##F(angle));      \
  }                                                                                                               \
  Real _Complex clog##F(Real _Complex z) { return make##F(__builtin_log##F(cabs##F(z)), carg##F(z)); }            \
  Real _Complex cpow##F(Real _Complex z, Real _Complex w) {                                                       \
    return z == 0 ? (w == 0 ? 1 : 0) : cexp##F(w * clog##F(z));                                                   \
  }                                                                                                               \
  Real _Complex csqrt##F(Real _Complex z) {                                                                       \
    Real re = __real__ z, im = __imag__ z, big = __builtin_sqrt##F(__builtin_fabs##F(re) / 2 + cabs##F(z) / 2);   \
    if (big == 0) return make##F(0, im);                                                                          \
    Real small = __builtin_fabs##F(im) / (2 * big);                                                               \
    return make##F(re < 0 ? small : big, __builtin_copysign##F(re < 0 ? big : small, im));                        \
  }                                                                                                               \
  Real _Complex csin##F(Real _Complex z) {                                                                        \
    Real re = __real__ z, im = __imag__ z;                                                                        \
    return make##F(__builtin_sin##F(re) * __builtin_cosh##F(im), __builtin_cos##F(re) * __builtin_sinh##F(im));   \
  }                                                                                                               \
  Real _Complex ccos##F(Real _Complex z) {                                                                        \
    Real re = __real__ z, im = __imag__ z;                                                                        \
    return make##F(__builtin_cos##F(re) * __builtin_cosh##F(im), -__builtin_sin##F(re) * __builtin_sinh##F(im));  \
  }

COMPLEX(double, , d)
COMPLEX(float, f, s)
