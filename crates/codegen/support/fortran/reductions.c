/* The intrinsics that reduce an array or search it, where flang doesn't write a loop itself. */

/* An element of any type. A logical is an integer. */
typedef struct { i64 integer; double re, im; const char *string; } Element;

static APART Element fetch(const Descriptor *array, i64 index, WHERE) {
  const void *at = element(array, index);
  const float *floats = at;
  const double *doubles = at;
  switch (array->type) {
  case REAL4: return (Element){.re = floats[0]};
  case REAL8: return (Element){.re = doubles[0]};
  case COMPLEX4: return (Element){.re = floats[0], .im = floats[1]};
  case COMPLEX8: return (Element){.re = doubles[0], .im = doubles[1]};
  }
  if (is_string(array)) return (Element){.string = at};
  if (!is_integer(array) && !is_logical(array)) fail("a kernel can't reduce or search an array of this kind", HERE);
  i64 value = integer(array, index);
  return (Element){.integer = is_logical(array) ? value != 0 : value, .re = value};
}

static APART void store(const Descriptor *array, i64 index, Element value) {
  void *at = element(array, index);
  float *floats = at;
  double *doubles = at;
  switch (array->type) {
  case COMPLEX4: floats[1] = value.im;
  case REAL4: floats[0] = value.re; break;
  case COMPLEX8: doubles[1] = value.im;
  case REAL8: doubles[0] = value.re; break;
  default: store_integer(at, array->length, value.integer);
  }
}

/* Below, at or above zero; or NaN. */
static APART double compare(const Descriptor *left, Element one, const Descriptor *right, Element other) {
  if (is_string(left)) return compare_strings(one.string, other.string, left->length / width(left), right->length / width(left), width(left));
  if (is_logical(left) || (is_integer(left) && is_integer(right))) return (one.integer > other.integer) - (one.integer < other.integer);
  return one.im != other.im ? 1 : one.re == other.re ? 0 : one.re - other.re;
}

typedef enum { SUM, PRODUCT, AND, OR, XOR, LARGEST, SMALLEST, EQUAL, NORM } Operation;

/* The position in a row, from 1, of an extreme or of a match for `wanted`. It is 0 if there is none. A NaN loses to any number. */
static APART i64 locate(Operation operation, const Descriptor *array, Row row, const Descriptor *wanted, const Descriptor *mask, bool back, WHERE) {
  Element best = wanted ? fetch(wanted, 0, HERE) : (Element){0};
  i64 found = 0;
  for (i64 i = 0; i < row.length; i++) {
    if (!truth(mask, row.first + i * row.step)) continue;
    Element value = fetch(array, row.first + i * row.step, HERE);
    if (operation == EQUAL) {
      if (compare(array, value, wanted, best) == 0 && (back || !found)) found = i + 1;
      continue;
    }
    double order = found ? (operation == LARGEST ? 1 : -1) * compare(array, value, array, best) : 1;
    if (order > 0 || (order == 0 && back) || (best.re != best.re && (back || value.re == value.re))) found = i + 1, best = value;
  }
  return found;
}

static APART Element fold(Operation operation, const Descriptor *array, Row row, const Descriptor *mask, WHERE) {
  if (operation == LARGEST || operation == SMALLEST) {
    i64 found = locate(operation, array, row, 0, mask, 0, HERE), most = (u64)-1 >> (65 - 8 * array->length % 65) % 64;
    double huge = array->type == REAL4 ? __FLT_MAX__ : __DBL_MAX__;
    if (found) return fetch(array, row.first + (found - 1) * row.step, HERE);
    return operation == LARGEST ? (Element){.integer = ~most, .re = -huge} : (Element){.integer = most, .re = huge};
  }
  Element all = {.integer = operation == PRODUCT ? 1 : operation == AND ? (is_logical(array) ? 1 : -1) : 0, .re = operation == PRODUCT};
  for (i64 i = 0; i < row.length; i++) {
    if (!truth(mask, row.first + i * row.step)) continue;
    Element next = fetch(array, row.first + i * row.step, HERE);
    double re = all.re, im = all.im;
    switch (operation) {
    case SUM: all = (Element){(u64)all.integer + next.integer, re + next.re, im + next.im}; break;
    case PRODUCT:
      all = (Element){(u64)all.integer * next.integer, re * next.re};
      if (array->type == COMPLEX4 || array->type == COMPLEX8) all.re -= im * next.im, all.im = re * next.im + im * next.re;
      break;
    case AND: all.integer &= next.integer; break;
    case OR: all.integer |= next.integer; break;
    case XOR: all.integer ^= next.integer; break;
    default: all.re = __builtin_hypot(re, next.re);
    }
  }
  return all;
}

/* Gives a result whose type is set the shape of an array without one dimension, and returns its count of elements. */
static APART i64 allocate_reduced(Descriptor *result, const Descriptor *array, int dimension, WHERE) {
  check_dimension(dimension, array->rank, HERE);
  for (int d = 0; d < result->rank; d++) shape(result, d, array->dimensions[d + (d >= dimension - 1)].extent);
  return allocate(result, HERE), count(result);
}

/* A dimension of zero gives a scalar. */
static APART void fold_rows(Operation operation, Descriptor *result, const Descriptor *array, int dimension, const Descriptor *mask, WHERE) {
  like(result, array, dimension ? array->rank - 1 : 0);
  for (i64 i = 0, all = allocate_reduced(result, array, dimension ? dimension : 1, HERE); i < all; i++) {
    Element value = fold(operation, array, row_of(array, dimension, i), mask, HERE);
    if (!is_string(array)) store(result, i, value);
    else for (size_t at = 0; at < array->length; at++) element(result, i)[at] = value.string ? value.string[at] : operation == LARGEST ? 0 : -1;
  }
}

static APART void locate_in_rows(Operation operation, Descriptor *result, const Descriptor *array, const Descriptor *wanted, int kind, int dimension, const Descriptor *mask, bool back, WHERE) {
  of_type(result, type_code(OF_INTEGERS, kind), kind, array->rank - 1);
  for (i64 i = 0, all = allocate_reduced(result, array, dimension, HERE); i < all; i++)
    store_integer(element(result, i), kind, locate(operation, array, row_of(array, dimension, i), wanted, mask, back, HERE));
}

static APART void locate_in_all(Operation operation, Descriptor *result, const Descriptor *array, const Descriptor *wanted, int kind, const Descriptor *mask, bool back, WHERE) {
  i64 found = locate(operation, array, row_of(array, 0, 0), wanted, mask, back, HERE), rest = found - 1;
  of_type(result, type_code(OF_INTEGERS, kind), kind, 1);
  shape(result, 0, array->rank);
  allocate(result, HERE);
  for (int d = 0; d < array->rank; d++) {
    store_integer(element(result, d), kind, found ? rest % array->dimensions[d].extent + 1 : 0);
    if (found) rest /= array->dimensions[d].extent;
  }
}

#define ALONG(name, operation)                                                                                         \
  void RUNTIME(name##Dim)(Descriptor *result, const Descriptor *array, int dimension, WHERE, const Descriptor *mask) { \
    check_dimension(dimension, array->rank, HERE), fold_rows(operation, result, array, dimension, mask, HERE);         \
  }
#define ALONG_UNMASKED(name, operation)                                                                     \
  void RUNTIME(name##Dim)(Descriptor *result, const Descriptor *array, int dimension, WHERE) {              \
    check_dimension(dimension, array->rank, HERE), fold_rows(operation, result, array, dimension, 0, HERE); \
  }
#define WHOLE(name, operation, Result, part)                                                    \
  Result RUNTIME(name)(const Descriptor *array, WHERE, int dimension, const Descriptor *mask) { \
    return fold(operation, array, row_of(array, 0, 0), mask, HERE).part;                        \
  }
#define OF_BITS(name, operation)                                                                                   \
  ALONG(name, operation) WHOLE(name##1, operation, signed char, integer) WHOLE(name##2, operation, short, integer) \
  WHOLE(name##4, operation, int, integer) WHOLE(name##8, operation, i64, integer)
#define OF_NUMBERS(name, operation)                                                                                              \
  ALONG(name, operation) WHOLE(name##Integer1, operation, signed char, integer) WHOLE(name##Integer2, operation, short, integer) \
  WHOLE(name##Integer4, operation, int, integer) WHOLE(name##Integer8, operation, i64, integer)                                  \
  WHOLE(name##Real4, operation, float, re) WHOLE(name##Real8, operation, double, re)
#define OF_TRUTHS(name, operation) \
  ALONG_UNMASKED(name, operation)  \
  bool RUNTIME(name)(const Descriptor *array, WHERE, int dimension) { return fold(operation, array, row_of(array, 0, 0), 0, HERE).integer; }
#define PLACE(name, operation)                                                                                          \
  void RUNTIME(name)(Descriptor *result, const Descriptor *array, int kind, WHERE, const Descriptor *mask, bool back) { \
    locate_in_all(operation, result, array, 0, kind, mask, back, HERE);                                                 \
  }
#define EXTREME(name, operation)                                                                                                               \
  OF_NUMBERS(name##val, operation)                                                                                                             \
  void RUNTIME(name##valCharacter)(Descriptor *result, const Descriptor *array, WHERE, const Descriptor *mask) {                               \
    fold_rows(operation, result, array, 0, mask, HERE);                                                                                        \
  }                                                                                                                                            \
  PLACE(name##locCharacter, operation) PLACE(name##locReal4, operation) PLACE(name##locReal8, operation)                                       \
  PLACE(name##locInteger1, operation) PLACE(name##locInteger2, operation) PLACE(name##locInteger4, operation)                                  \
  PLACE(name##locInteger8, operation)                                                                                                          \
  void RUNTIME(name##locDim)(Descriptor *result, const Descriptor *array, int kind, int dimension, WHERE, const Descriptor *mask, bool back) { \
    locate_in_rows(operation, result, array, 0, kind, dimension, mask, back, HERE);                                                            \
  }

OF_NUMBERS(Sum, SUM) OF_NUMBERS(Product, PRODUCT) EXTREME(Max, LARGEST) EXTREME(Min, SMALLEST)
OF_BITS(IAll, AND) OF_BITS(IAny, OR) OF_BITS(IParity, XOR)
OF_TRUTHS(All, AND) OF_TRUTHS(Any, OR) OF_TRUTHS(Parity, XOR)
ALONG_UNMASKED(Norm2, NORM)

i64 RUNTIME(Count)(const Descriptor *array, WHERE, int dimension) { return fold(SUM, array, row_of(array, 0, 0), 0, HERE).integer; }

void RUNTIME(CountDim)(Descriptor *result, const Descriptor *array, int dimension, int kind, WHERE) {
  of_type(result, type_code(OF_INTEGERS, kind), kind, array->rank - 1);
  for (i64 i = 0, all = allocate_reduced(result, array, dimension, HERE); i < all; i++)
    store(result, i, fold(SUM, array, row_of(array, dimension, i), 0, HERE));
}

void RUNTIME(Findloc)(Descriptor *result, const Descriptor *array, const Descriptor *wanted, int kind, WHERE, const Descriptor *mask, bool back) {
  locate_in_all(EQUAL, result, array, wanted, kind, mask, back, HERE);
}

void RUNTIME(FindlocDim)(Descriptor *result, const Descriptor *array, const Descriptor *wanted, int kind, int dimension, WHERE, const Descriptor *mask, bool back) {
  locate_in_rows(EQUAL, result, array, wanted, kind, dimension, mask, back, HERE);
}
