/* The parts of flang's runtime that kernels on a device may call. There is no device build of the real one. */

typedef __SIZE_TYPE__ size_t;
typedef __INT64_TYPE__ i64;
typedef _Bool bool;
void *malloc(size_t);
void free(void *);
int printf(const char *, ...);
_Noreturn void abort(void);

#define RUNTIME(name) _FortranA##name
#define WHERE const char *file, int line

/* Descriptors */

enum { POINTER = 1, ALLOCATABLE = 2 };
enum { MOST_RANK = 15 };
enum { INT8 = 7, INT16, INT32, INT64, LOGICAL1 = 39, LOGICAL2 = 13, LOGICAL8 = 15, REAL4 = 27, REAL8, COMPLEX4 = 34, COMPLEX8, CHARACTER = 40 };

typedef struct { i64 lower, extent, stride; } Dimension;
typedef struct {
  char *base;
  size_t length;
  int version;
  unsigned char rank, type, attribute, extra;
  Dimension dimensions[];
} Descriptor;

static _Noreturn void fail(const char *why, WHERE) {
  printf("%s:%d: %s\n", file ? file : "", line, why);
  abort();
}

static i64 count(const Descriptor *array) {
  i64 all = 1;
  for (int d = 0; d < array->rank; d++) all *= array->dimensions[d].extent;
  return all;
}

/* In array element order. A scalar has the same element everywhere. */
static char *element(const Descriptor *array, i64 index) {
  char *at = array->base;
  for (int d = 0; d < array->rank; d++) {
    const Dimension *each = &array->dimensions[d];
    at += (d == array->rank - 1 ? index : index % each->extent) * each->stride;
    if (d < array->rank - 1) index /= each->extent;
  }
  return at;
}

static void *reserve(size_t bytes, WHERE) {
  void *memory = malloc(bytes ? bytes : 1);
  if (!memory) fail("the device's heap is full; raise NV_ACC_CUDA_HEAPSIZE", file, line);
  return memory;
}

/* Gives strides and memory to an array whose element length and extents are set. */
static void allocate(Descriptor *array, WHERE) {
  i64 stride = array->length;
  for (int d = 0; d < array->rank; d++) array->dimensions[d].stride = stride, stride *= array->dimensions[d].extent;
  array->base = reserve(stride, file, line);
}

static void like(Descriptor *result, const Descriptor *model, int rank) {
  *result = *model;
  result->rank = rank, result->attribute = ALLOCATABLE;
}

static void shape(Descriptor *array, int dimension, i64 extent) { array->dimensions[dimension] = (Dimension){1, extent, 0}; }

/* A string is cut, or padded with blanks, to fit. */
static void move(char *to, size_t room, const char *from, size_t length) {
  if (room == length && (room | (size_t)to | (size_t)from) % sizeof(int) == 0)
    for (size_t at = 0; at < room / sizeof(int); at++) ((int *)to)[at] = ((const int *)from)[at];
  else
    for (size_t at = 0; at < room; at++) to[at] = at < length ? from[at] : ' ';
}

static void copy(const Descriptor *to, const Descriptor *from) {
  for (i64 i = 0, all = count(to); i < all; i++) move(element(to, i), to->length, element(from, i), from->length);
}

static bool overlap(const Descriptor *left, const Descriptor *right) {
  char *ends[2][2];
  for (int side = 0; side < 2; side++) {
    const Descriptor *array = side ? right : left;
    ends[side][0] = array->base, ends[side][1] = array->base + array->length;
    for (int d = 0; d < array->rank; d++) {
      i64 reach = (array->dimensions[d].extent - 1) * array->dimensions[d].stride;
      ends[side][reach > 0] += reach;
    }
  }
  return ends[0][0] < ends[1][1] && ends[1][0] < ends[0][1];
}

void RUNTIME(Assign)(Descriptor *to, const Descriptor *from, WHERE) {
  bool conforms = to->base != 0;
  for (int d = 0; d < from->rank; d++) conforms &= to->dimensions[d].extent == from->dimensions[d].extent;
  if (!conforms && (to->base || to->attribute != ALLOCATABLE))
    fail("an assignment in a kernel can't change an array's shape", file, line);
  if (!conforms) {
    for (int d = 0; d < from->rank; d++) to->dimensions[d] = from->dimensions[d];
    allocate(to, file, line);
  }
  /* Interleaved sections, such as two rows, overlap only in their extents; but telling that costs more than a copy. */
  i64 all = count(to);
  if (all == 0 || !overlap(to, from)) return copy(to, from);
  char *saved = reserve(all * from->length, file, line);
  for (i64 i = 0; i < all; i++) move(saved + i * from->length, from->length, element(from, i), from->length);
  for (i64 i = 0; i < all; i++) move(element(to, i), to->length, saved + i * from->length, from->length);
  free(saved);
}

void RUNTIME(AssignTemporary)(Descriptor *to, const Descriptor *from, WHERE) { RUNTIME(Assign)(to, from, file, line); }

bool RUNTIME(IsContiguous)(const Descriptor *array) {
  i64 stride = array->length;
  bool packed = 1;
  for (int d = 0; d < array->rank; d++) {
    packed &= array->dimensions[d].extent == 1 || array->dimensions[d].stride == stride;
    stride *= array->dimensions[d].extent;
  }
  return packed || stride == 0;
}

void RUNTIME(CopyInAssign)(Descriptor *temporary, const Descriptor *variable, WHERE) {
  like(temporary, variable, variable->rank);
  for (int d = 0; d < variable->rank; d++) temporary->dimensions[d] = variable->dimensions[d];
  allocate(temporary, file, line);
  copy(temporary, variable);
}

void RUNTIME(CopyOutAssign)(Descriptor *variable, Descriptor *temporary, WHERE) {
  if (variable) copy(variable, temporary);
  free(temporary->base);
  temporary->base = 0;
}

/* Array intrinsics */

static bool truth(const Descriptor *mask, i64 index) {
  const char *at = element(mask, index);
  for (size_t byte = 0; byte < mask->length; byte++)
    if (at[byte]) return 1;
  return 0;
}

void RUNTIME(Spread)(Descriptor *result, const Descriptor *source, int dimension, i64 copies, WHERE) {
  i64 inner = 1;
  like(result, source, source->rank + 1);
  for (int d = 0, from = 0; d < result->rank; d++) {
    shape(result, d, d == dimension - 1 ? (copies < 0 ? 0 : copies) : source->dimensions[from++].extent);
    if (d < dimension - 1) inner *= result->dimensions[d].extent;
  }
  allocate(result, file, line);
  for (i64 i = 0, all = count(result); i < all; i++)
    move(element(result, i), result->length, element(source, i / (inner * copies) * inner + i % inner), result->length);
}

void RUNTIME(Pack)(Descriptor *result, const Descriptor *source, const Descriptor *mask, const Descriptor *rest, WHERE) {
  i64 all = count(source), kept = 0;
  for (i64 i = 0; i < all; i++) kept += truth(mask, i);
  like(result, source, 1);
  shape(result, 0, rest ? count(rest) : kept);
  allocate(result, file, line);
  if (rest) copy(result, rest);
  for (i64 i = 0, next = 0; i < all; i++)
    if (truth(mask, i)) move(element(result, next++), result->length, element(source, i), result->length);
}

void RUNTIME(Unpack)(Descriptor *result, const Descriptor *packed, const Descriptor *mask, const Descriptor *field, WHERE) {
  like(result, packed, mask->rank);
  for (int d = 0; d < mask->rank; d++) shape(result, d, mask->dimensions[d].extent);
  allocate(result, file, line);
  for (i64 i = 0, next = 0, all = count(mask); i < all; i++)
    move(element(result, i), result->length, truth(mask, i) ? element(packed, next++) : element(field, i), result->length);
}

static void transfer(Descriptor *result, const Descriptor *source, const Descriptor *mold, int rank, i64 extent, WHERE) {
  like(result, mold, rank);
  if (rank) shape(result, 0, extent);
  allocate(result, file, line);
  size_t room = count(result) * result->length, have = count(source) * source->length;
  for (size_t at = 0; at < room && at < have; at++) result->base[at] = element(source, at / source->length)[at % source->length];
}

void RUNTIME(Transfer)(Descriptor *result, const Descriptor *source, const Descriptor *mold, WHERE) {
  i64 extent = mold->length ? (count(source) * source->length + mold->length - 1) / mold->length : 0;
  transfer(result, source, mold, mold->rank > 0, extent, file, line);
}

void RUNTIME(TransferSize)(Descriptor *result, const Descriptor *source, const Descriptor *mold, WHERE, i64 size) {
  transfer(result, source, mold, 1, size, file, line);
}

/* Numeric intrinsics. `F` is the suffix of C's functions, and `LETTER` starts the name of the complex power. */

#define REAL(KIND, Real, F, LETTER, DIGITS, TINY)                                                              \
  Real RUNTIME(ModReal##KIND)(Real x, Real p, WHERE) { return __builtin_fmod##F(x, p); }                       \
  Real RUNTIME(ModuloReal##KIND)(Real x, Real p, WHERE) {                                                      \
    Real rest = __builtin_fmod##F(x, p);                                                                       \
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
  int RUNTIME(Exponent##KIND##_4)(Real x) { return x == 0 ? 0 : __builtin_ilogb##F(x) + 1; }                   \
  Real RUNTIME(Scale##KIND)(Real x, i64 power) { return __builtin_scalbn##F(x, power); }                       \
  Real RUNTIME(Fraction##KIND)(Real x) { return __builtin_scalbn##F(x, -RUNTIME(Exponent##KIND##_4)(x)); }     \
  Real RUNTIME(SetExponent##KIND)(Real x, i64 power) { return __builtin_scalbn##F(RUNTIME(Fraction##KIND)(x), power); } \
  Real RUNTIME(RRSpacing##KIND)(Real x) { return __builtin_scalbn##F(__builtin_fabs##F(RUNTIME(Fraction##KIND)(x)), DIGITS); } \
  Real RUNTIME(Spacing##KIND)(Real x) {                                                                        \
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

/* Characters */

int RUNTIME(CharacterCompareScalar1)(const char *left, const char *right, size_t left_length, size_t right_length) {
  for (size_t at = 0; at < left_length || at < right_length; at++) {
    unsigned char a = at < left_length ? left[at] : ' ', b = at < right_length ? right[at] : ' ';
    if (a != b) return a < b ? -1 : 1;
  }
  return 0;
}

size_t RUNTIME(Index1)(const char *text, size_t length, const char *part, size_t part_length, bool back) {
  for (size_t step = 0; step + part_length <= length; step++) {
    size_t at = back ? length - part_length - step : step;
    if (!RUNTIME(CharacterCompareScalar1)(text + at, part, part_length, part_length)) return at + 1;
  }
  return 0;
}

static size_t find(const char *text, size_t length, const char *set, size_t set_length, bool back, bool wanted) {
  for (size_t step = 0; step < length; step++) {
    size_t at = back ? length - 1 - step : step;
    if ((RUNTIME(Index1)(set, set_length, text + at, 1, 0) != 0) == wanted) return at + 1;
  }
  return 0;
}

size_t RUNTIME(Scan1)(const char *text, size_t length, const char *set, size_t set_length, bool back) {
  return find(text, length, set, set_length, back, 1);
}

size_t RUNTIME(Verify1)(const char *text, size_t length, const char *set, size_t set_length, bool back) {
  return find(text, length, set, set_length, back, 0);
}

/* `print *` and `stop`. A line is gathered and printed whole, so that threads don't break into each other's. */

typedef struct { size_t used; char text[500]; } Line;

static void flush(Line *line, const char *end) {
  line->text[line->used] = 0, line->used = 0;
  printf("%s%s", line->text, end);
}

static bool put(Line *line, const char *text, size_t length) {
  for (size_t at = 0; at < length; at++) {
    if (line->used == sizeof line->text - 1) flush(line, "");
    line->text[line->used++] = text[at];
  }
  return 1;
}

static bool put_digits(Line *line, unsigned long value, int least) {
  char digits[20];
  int first = sizeof digits;
  do digits[--first] = '0' + value % 10; while ((value /= 10) || (int)sizeof digits - first < least);
  return put(line, digits + first, sizeof digits - first);
}

/* To a digit fewer than the type holds, as the scaling here isn't exact. */
static bool put_real(Line *line, double x, int digits) {
  if (x != x) return put(line, "NaN", 3);
  if (__builtin_signbit(x)) put(line, "-", 1), x = -x;
  if (__builtin_isinf(x)) return put(line, "Inf", 3);
  int power = x == 0 ? 0 : __builtin_floor(__builtin_log10(x)), shift = digits - 1 - power;
  unsigned long all = __builtin_round(x * __builtin_pow(10, shift / 2) * __builtin_pow(10, shift - shift / 2)), unit = 1;
  bool plain = power >= -1 && power < digits;
  int decimals = plain ? shift : digits - 1;
  for (; decimals > 0 && all % 10 == 0; decimals--) all /= 10;
  for (int d = 0; d < decimals; d++) unit *= 10;
  put_digits(line, all / unit, 1), put(line, ".", 1);
  if (decimals) put_digits(line, all % unit, decimals);
  return plain || (put(line, power < 0 ? "E-" : "E+", 2), put_digits(line, power < 0 ? -power : power, 2));
}

static bool put_complex(Line *line, double re, double im, int digits) {
  return put(line, " (", 2), put_real(line, re, digits), put(line, ",", 1), put_real(line, im, digits), put(line, ")", 1);
}

Line *RUNTIME(ioBeginExternalListOutput)(int unit, WHERE) {
  enum { ERROR_UNIT = 0, OUTPUT_UNIT = 6 };
  if (unit != ERROR_UNIT && unit != OUTPUT_UNIT) fail("a kernel can write only to standard output", file, line);
  Line *new = reserve(sizeof *new, file, line);
  new->used = 0;
  return new;
}

int RUNTIME(ioEndIoStatement)(Line *line) { return flush(line, "\n"), free(line), 0; }

bool RUNTIME(ioOutputInteger64)(Line *line, i64 x) { return put(line, " -", 1 + (x < 0)), put_digits(line, x < 0 ? -(unsigned long)x : x, 1); }
bool RUNTIME(ioOutputInteger32)(Line *line, int x) { return RUNTIME(ioOutputInteger64)(line, x); }
bool RUNTIME(ioOutputInteger16)(Line *line, short x) { return RUNTIME(ioOutputInteger64)(line, x); }
bool RUNTIME(ioOutputInteger8)(Line *line, signed char x) { return RUNTIME(ioOutputInteger64)(line, x); }
bool RUNTIME(ioOutputReal32)(Line *line, float x) { return put(line, " ", 1), put_real(line, x, 7); }
bool RUNTIME(ioOutputReal64)(Line *line, double x) { return put(line, " ", 1), put_real(line, x, 15); }
bool RUNTIME(ioOutputComplex32)(Line *line, float re, float im) { return put_complex(line, re, im, 7); }
bool RUNTIME(ioOutputComplex64)(Line *line, double re, double im) { return put_complex(line, re, im, 15); }
bool RUNTIME(ioOutputLogical)(Line *line, bool x) { return put(line, x ? " T" : " F", 2); }
bool RUNTIME(ioOutputAscii)(Line *line, const char *text, size_t length) { return put(line, " ", 1), put(line, text, length); }

bool RUNTIME(ioOutputDescriptor)(Line *line, const Descriptor *array) {
  for (i64 i = 0, all = count(array); i < all; i++) {
    const void *at = element(array, i);
    const float *floats = at;
    const double *doubles = at;
    switch (array->type) {
    case INT8: RUNTIME(ioOutputInteger8)(line, *(const signed char *)at); break;
    case INT16: RUNTIME(ioOutputInteger16)(line, *(const short *)at); break;
    case INT32: RUNTIME(ioOutputInteger32)(line, *(const int *)at); break;
    case INT64: RUNTIME(ioOutputInteger64)(line, *(const i64 *)at); break;
    case REAL4: RUNTIME(ioOutputReal32)(line, floats[0]); break;
    case REAL8: RUNTIME(ioOutputReal64)(line, doubles[0]); break;
    case COMPLEX4: RUNTIME(ioOutputComplex32)(line, floats[0], floats[1]); break;
    case COMPLEX8: RUNTIME(ioOutputComplex64)(line, doubles[0], doubles[1]); break;
    case CHARACTER: RUNTIME(ioOutputAscii)(line, at, array->length); break;
    case LOGICAL1: case LOGICAL2 ... LOGICAL8: RUNTIME(ioOutputLogical)(line, truth(array, i)); break;
    default: fail("a kernel can't print a value of this type", 0, 0);
    }
  }
  return 1;
}

/* A device can end the program only as a fault, whatever the code. */
_Noreturn void RUNTIME(StopStatement)(int code, bool error, bool quiet) {
  printf("Fortran %sSTOP in a kernel: code %d\n", error ? "ERROR " : "", code);
  abort();
}

_Noreturn void RUNTIME(StopStatementText)(const char *text, size_t length, bool error, bool quiet) {
  Line line;
  line.used = 0;
  put(&line, "Fortran STOP in a kernel: ", 26), put(&line, text, length), flush(&line, "\n");
  abort();
}

_Noreturn void RUNTIME(ReportFatalUserError)(const char *message, WHERE) { fail(message, file, line); }
