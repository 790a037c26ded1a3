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

#define ONE(each) each(x)
#define TWO(each) each(x), each(y)
#define PLAIN(name) name
#define LANE(name) name[lane]
#define SPLAT(name) (name - (Vector){0})

/* `kind` is the library's code for the instruction set, the lanes and the arguments. */
#define DEFINE(name, scalar, vector, bytes, features, kind, ARGUMENTS, SCALARS, VECTORS)                    \
  static void *slot##bytes##name;                                                                           \
  __attribute__((noinline, target(features))) vector __gangway_vector##bytes##_##name(ARGUMENTS(VECTORS)) { \
    vector (*function)(ARGUMENTS(VECTORS)) = find(&slot##bytes##name, "_ZGV" kind "_" #name), result;       \
    if (function != ABSENT) return function(ARGUMENTS(PLAIN));                                              \
    for (int lane = 0; lane < bytes / sizeof(scalar); lane++) result[lane] = name(ARGUMENTS(LANE));         \
    return result;                                                                                          \
  }                                                                                                         \
  __attribute__((noinline, target(features))) scalar __gangway_scalar##bytes##_##name(ARGUMENTS(SCALARS)) { \
    typedef vector Vector;                                                                                  \
    if (find(&slot##bytes##name, "_ZGV" kind "_" #name) == ABSENT) return name(ARGUMENTS(PLAIN));           \
    return __gangway_vector##bytes##_##name(ARGUMENTS(SPLAT))[0];                                           \
  }

typedef double Double2 __attribute__((vector_size(16))), Double4 __attribute__((vector_size(32)));
typedef float Float4 __attribute__((vector_size(16))), Float8 __attribute__((vector_size(32)));
#define DOUBLE(name) double name
#define DOUBLE2(name) Double2 name
#define DOUBLE4(name) Double4 name
#define FLOAT(name) float name
#define FLOAT4(name) Float4 name
#define FLOAT8(name) Float8 name

#define FUNCTION(name, ARGUMENTS, code)                                            \
  double name(ARGUMENTS(DOUBLE));                                                  \
  float name##f(ARGUMENTS(FLOAT));                                                 \
  DEFINE(name, double, Double2, 16, "no-sse3", "bN2" code, ARGUMENTS, DOUBLE, DOUBLE2) \
  DEFINE(name, double, Double4, 32, "avx2", "dN4" code, ARGUMENTS, DOUBLE, DOUBLE4) \
  DEFINE(name##f, float, Float4, 16, "no-sse3", "bN4" code, ARGUMENTS, FLOAT, FLOAT4)  \
  DEFINE(name##f, float, Float8, 32, "avx2", "dN8" code, ARGUMENTS, FLOAT, FLOAT8)
#define UNARY(name) FUNCTION(name, ONE, "v")
#define BINARY(name) FUNCTION(name, TWO, "vv")

UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt) UNARY(cos) UNARY(cosh)
UNARY(erf) UNARY(erfc) UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log10) UNARY(log1p) UNARY(log2)
UNARY(sin) UNARY(sinh) UNARY(tan) UNARY(tanh) BINARY(atan2) BINARY(hypot) BINARY(pow)

#endif
