/* The maths functions of a loop that is to be vectorised, from the C library's vector library where it has them.
 *
 * That library is looked for when the program runs, so nothing depends on it. The scalar form of each function uses
 * it too: a result is the same whether its iteration falls in a vector or in the remainder.
 *
 * Objects share these by name, so a function whose meaning changes needs a new one. */

#ifdef __x86_64__

void *dlopen(const char *file, int mode), *dlsym(void *library, const char *name);
enum { LAZY = 1 };
#define ABSENT ((void *)1)

static __attribute__((noinline, target("no-sse3"))) void *look_up(void **slot, const char *name) {
  void *library = dlopen("libmvec.so.1", LAZY), *function = library ? dlsym(library, name) : 0;
  __atomic_store_n(slot, function ? function : ABSENT, __ATOMIC_RELEASE);
  return function ? function : ABSENT;
}

static __attribute__((always_inline, target("no-sse3"))) void *find(void **slot, const char *name) {
  void *function = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
  return function ? function : look_up(slot, name);
}

/* `kind` is the library's code for the instruction set and the lanes. */
#define DEFINE(name, Scalar, Vector, bytes, features, kind)                                           \
  static void *slot##bytes##name;                                                                     \
  __attribute__((noinline, target(features))) Vector __gangway_vector##bytes##_##name(Vector x) {     \
    Vector (*function)(Vector) = find(&slot##bytes##name, "_ZGV" kind "v_" #name);                    \
    if (function != ABSENT) return function(x);                                                       \
    for (int lane = 0; lane < bytes / sizeof(Scalar); lane++) x[lane] = name(x[lane]);                \
    return x;                                                                                         \
  }                                                                                                   \
  __attribute__((noinline, target(features))) Scalar __gangway_scalar##bytes##_##name(Scalar x) {     \
    if (find(&slot##bytes##name, "_ZGV" kind "v_" #name) == ABSENT) return name(x);                   \
    return __gangway_vector##bytes##_##name(x - (Vector){0})[0];                                      \
  }

typedef double Double2 __attribute__((vector_size(16))), Double4 __attribute__((vector_size(32)));
typedef float Float4 __attribute__((vector_size(16))), Float8 __attribute__((vector_size(32)));

#define FUNCTION(name)                                 \
  double name(double);                                 \
  float name##f(float);                                \
  DEFINE(name, double, Double2, 16, "no-sse3", "bN2")  \
  DEFINE(name, double, Double4, 32, "avx2", "dN4")     \
  DEFINE(name##f, float, Float4, 16, "no-sse3", "bN4") \
  DEFINE(name##f, float, Float8, 32, "avx2", "dN8")

/* None has exact results that programs count on, as `pow`, `cbrt`, `hypot`, `exp2`, `log2` and `log10` do. */
FUNCTION(acos) FUNCTION(acosh) FUNCTION(asin) FUNCTION(asinh) FUNCTION(atan) FUNCTION(atanh) FUNCTION(cos)
FUNCTION(cosh) FUNCTION(erf) FUNCTION(erfc) FUNCTION(exp) FUNCTION(expm1) FUNCTION(log) FUNCTION(log1p) FUNCTION(sin)
FUNCTION(sinh) FUNCTION(tan) FUNCTION(tanh)

#endif
