/* Descriptors, assignment and the array intrinsics. */

/* The build writes this from the layout in gangway-abi. */
#include "descriptor.h"

enum { INT8 = 7, INT16, INT32, INT64, LOGICAL1 = 39, LOGICAL2 = 13, LOGICAL8 = 15, REAL4 = 27, REAL8, COMPLEX4 = 34, COMPLEX8, CHARACTER = 40 };
enum { CHARACTER2 = 43, CHARACTER4 };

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

static bool is_string(const Descriptor *it) { return it->type == CHARACTER || it->type == CHARACTER2 || it->type == CHARACTER4; }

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
  /* flang calls another routine for an allocatable string whose length is not deferred. */
  bool takes_length = to->attribute == ALLOCATABLE && is_string(to);
  bool conforms = to->base && (!takes_length || to->length == from->length);
  for (int d = 0; d < from->rank; d++) conforms &= to->dimensions[d].extent == from->dimensions[d].extent;
  if (!conforms && (to->base || to->attribute != ALLOCATABLE))
    fail("an assignment in a kernel can't change an array's shape or a string's length", file, line);
  if (!conforms) {
    if (takes_length) to->length = from->length;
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
