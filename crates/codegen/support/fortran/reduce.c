/* `reduce`, whose operation is the program's. A combiner knows how that operation takes its operands and gives its result. */

typedef void Combiner(void *operation, char *result, const char *left, const char *right, size_t bytes);

#define REDUCE_ARGUMENTS const Descriptor *array, void *operation, WHERE, int dimension, const Descriptor *mask, const char *identity, bool ordered

/* This is inlined, so that each call of the operation is a direct one. An operation's result can't be one of its operands. */
static FOLDED void reduce_row(Combiner combine, char *result, char *spare, Row row, REDUCE_ARGUMENTS) {
  bool has_any = 0;
  for (i64 i = row.first; row.length--; i += row.step) {
    if (!truth(mask, i)) continue;
    if (has_any) combine(operation, spare, result, element(array, i), array->length);
    move(result, has_any ? spare : element(array, i), array->length);
    has_any = 1;
  }
  if (!has_any && !identity) fail("`reduce` has no element and no `identity`", HERE);
  if (!has_any) move(result, identity, array->length);
}

/* With no descriptor for the result, the whole array is one row. */
static FOLDED void reduce(Combiner combine, Descriptor *rows, char *result, REDUCE_ARGUMENTS) {
  _Alignas(16) char small[64];
  char *spare = array->length > sizeof small ? reserve(array->length, HERE) : small;
  if (rows) like(rows, array, array->rank - 1);
  for (i64 i = 0, all = rows ? allocate_reduced(rows, array, dimension, HERE) : 1; i < all; i++) {
    Row row = row_of(array, rows ? dimension : 0, i);
    reduce_row(combine, rows ? element(rows, i) : result, spare, row, array, operation, HERE, dimension, mask, identity, ordered);
  }
  if (spare != small) free(spare);
}

#define EXPANDED __attribute__((always_inline))
#define REDUCE(combine, rows, result) reduce(combine, rows, result, array, operation, HERE, dimension, mask, identity, ordered)
#define COMBINER(name) static FOLDED void name(void *operation, char *result, const char *left, const char *right, size_t bytes)
#define BY_ROWS(name, combine) EXPANDED void RUNTIME(name)(Descriptor *result, REDUCE_ARGUMENTS) { REDUCE(combine, result, 0); }
#define INTO(name, combine) EXPANDED void RUNTIME(name)(char *result, REDUCE_ARGUMENTS) { REDUCE(combine, 0, result); }
#define RETURNED(name, combine, T, Result) EXPANDED Result RUNTIME(name)(REDUCE_ARGUMENTS) { T result; return REDUCE(combine, 0, (char *)&result), result; }

/* The operation of an intrinsic type takes references or values. */
#define OF_TYPE(Name, T)                                                                                  \
  COMBINER(Name##Ref) { *(T *)result = ((T (*)(const char *, const char *))operation)(left, right); }     \
  COMBINER(Name##Value) { *(T *)result = ((T (*)(T, T))operation)(*(const T *)left, *(const T *)right); } \
  BY_ROWS(Name##DimRef, Name##Ref) BY_ROWS(Name##DimValue, Name##Value)
#define OF_SCALARS(Name, T, Result) OF_TYPE(Name, T) RETURNED(Name##Ref, Name##Ref, T, Result) RETURNED(Name##Value, Name##Value, T, Result)
#define OF_PAIRS(Name, T) OF_TYPE(Name, T) INTO(Name##Ref, Name##Ref) INTO(Name##Value, Name##Value)
#define OF_KIND(KIND, T) OF_SCALARS(ReduceInteger##KIND, T, T) OF_SCALARS(ReduceLogical##KIND, T, bool)

OF_KIND(1, signed char) OF_KIND(2, short) OF_KIND(4, int) OF_KIND(8, i64)
OF_SCALARS(ReduceReal4, float, float) OF_SCALARS(ReduceReal8, double, double)
OF_PAIRS(CppReduceComplex4, float _Complex) OF_PAIRS(CppReduceComplex8, double _Complex)

COMBINER(of_records) { ((void (*)(char *, const char *, const char *))operation)(result, left, right); }
INTO(ReduceDerivedType, of_records) BY_ROWS(ReduceDerivedTypeDim, of_records)

typedef struct { char *start; size_t length; } String;

#define OF_STRINGS(KIND)                                                                                                              \
  COMBINER(of_strings##KIND) {                                                                                                        \
    size_t length = bytes / KIND;                                                                                                     \
    ((String (*)(char *, size_t, const char *, const char *, size_t, size_t))operation)(result, length, left, right, length, length); \
  }                                                                                                                                   \
  INTO(ReduceChar##KIND, of_strings##KIND) BY_ROWS(ReduceCharacter##KIND##Dim, of_strings##KIND)

OF_STRINGS(1) OF_STRINGS(2) OF_STRINGS(4)
