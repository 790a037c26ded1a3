/* What the functions that are made from the tables have in common, and those of the module `gangway_cuda` that are not the runtime's. */

typedef long i64;
typedef unsigned long size_t;
#include "descriptor.h"

void *malloc(size_t), free(void *), *memcpy(void *, const void *, size_t), abort(void);
size_t strlen(const char *);
int dprintf(int, const char *, ...), memcmp(const void *, const void *, size_t);

/* The runtime's entry points. */
int gangway_cuda_release(void *), gangway_cuda_last_error(int), gangway_cuda_count(void *), gangway_cuda_device(void *);
int gangway_cuda_version(void *), gangway_cuda_set_device(int), gangway_cuda_attribute(void *, int, int);
int gangway_cuda_describe(void *, void *, int), gangway_cuda_memory(void *, void *), gangway_cuda_finish(void);
int gangway_cuda_allocate(void *, long, int), gangway_cuda_free(void *), gangway_cuda_set(Descriptor *, Descriptor *, long, long);
int gangway_cuda_copy_rows(void *, long, void *, long, long, long, long, int), gangway_cuda_create_stream(void *, int, int);
int gangway_cuda_destroy_stream(long), gangway_cuda_finish_stream(long), gangway_cuda_query_stream(long);
int gangway_cuda_set_usual_stream(void *, long, long), gangway_cuda_hold_stream(long, void *, int), gangway_cuda_create_event(void *, int);
int gangway_cuda_destroy_event(void *), gangway_cuda_record_event(void *, long), gangway_cuda_query_event(void *);
int gangway_cuda_finish_event(void *), gangway_cuda_elapsed(void *, void *, void *), gangway_cuda_occupancy(void *, void *, int, long);
int gangway_cuda_kernel_attribute(void *, int, void *), gangway_cuda_set_kernel_attribute(void *, int, int), gangway_cuda_owns(void *);
long gangway_cuda_usual_stream(void *), gangway_cuda_peek(void *), gangway_cuda_start_range(void *, long);
void gangway_cuda_fetch(Descriptor *, Descriptor *, const char *), gangway_cuda_copy(void *, void *, long), gangway_cuda_withdraw(void);
void gangway_cuda_push_range(void *, long), gangway_cuda_pop_range(void), gangway_cuda_end_range(long), gangway_cuda_wait(void);
void gangway_cuda_assign(Descriptor *, Descriptor *, const char *);
const char *gangway_cuda_meaning(int);

enum { REAL_4 = 27, REAL_8 = 28, C_POINTER = 41, NAME_OFFSET = TYPE_SIZE_OFFSET - sizeof(Descriptor) };

static long integer(const Descriptor *x) {
  if (!x) return 0;
  return x->length == 8 ? *(long *)x->base : x->length == 4 ? *(int *)x->base : x->length == 2 ? *(short *)x->base : *(signed char *)x->base;
}

static double real(const Descriptor *x) { return !x ? 0 : x->type == REAL_8 ? *(double *)x->base : x->type == REAL_4 ? *(float *)x->base : integer(x); }

/* Whether it is one `c_ptr` or `c_devptr`, which stands for the bytes that it points to. flang describes no type of its own. */
static int is_pointer(const Descriptor *x) {
  if (x->rank > 0 || x->length != sizeof(void *) || !(x->extra & HAS_ADDENDUM)) return x->type == C_POINTER && x->rank == 0;
  const char *type = *(char **)x->dimensions;
  const Descriptor *name = (const Descriptor *)(type + NAME_OFFSET);
  return !type || (name->length > 12 && memcmp(name->base, "__builtin_c_", 12) == 0);
}

static void *address(const Descriptor *x) { return !x ? 0 : is_pointer(x) ? *(void **)x->base : x->base; }

/* The bytes of one of the things that a count counts. */
static long size(const Descriptor *x) { return is_pointer(x) ? 1 : x->length; }

static long bytes(const Descriptor *x) {
  long all = x->length;
  for (int index = 0; index < x->rank; index++) all *= x->dimensions[index].extent;
  return all;
}

static void give_word(void *result, long word) { *(long *)result = word; }

static void give_text(Descriptor *result, const char *text) {
  result->length = strlen(text);
  result->base = memcpy(malloc(result->length + 1), text, result->length);
}

/* Statements */

void _QMgangway_cudaPgangway_cuda_fetch(Descriptor *result, Descriptor *from, const char *name, long length) { gangway_cuda_fetch(result, from, name); }
void _QMgangway_cudaPgangway_cuda_wait(void) { gangway_cuda_wait(); }

/* A `bind(c)` kernel may be ours or CUDA C's, so both runtimes are given its chevrons. The one that hasn't used them takes them back. */
typedef struct { unsigned x, y, z; } Triple;
typedef struct { long blocks[3], threads[3], bytes, stream; } Chevrons;
__attribute__((weak)) int __cudaPushCallConfiguration(Triple, Triple, long, long), __cudaPopCallConfiguration(Triple *, Triple *, long *, long *);
static _Thread_local long offered;

void _QMgangway_cudaPgangway_cuda_offer(void) {
  Chevrons it;
  offered = gangway_cuda_peek(&it);
  Triple blocks = {it.blocks[0], it.blocks[1], it.blocks[2]}, threads = {it.threads[0], it.threads[1], it.threads[2]};
  if (__cudaPushCallConfiguration) __cudaPushCallConfiguration(blocks, threads, it.bytes, it.stream);
}

void _QMgangway_cudaPgangway_cuda_settle(void) {
  Chevrons it;
  Triple blocks, threads;
  if (gangway_cuda_peek(&it) == offered) gangway_cuda_withdraw();
  else if (__cudaPopCallConfiguration) __cudaPopCallConfiguration(&blocks, &threads, &it.bytes, &it.stream);
}

/* What flang's code and its runtime would do to device memory as if it were the host's. */

void gangway_cuf_free(void *block) {
  if (!gangway_cuda_release(block)) free(block);
}

int _FortranAPointerDeallocate(Descriptor *, _Bool, const Descriptor *, const char *, int);
int gangway_cuf_deallocate_pointer(Descriptor *pointer, _Bool has_status, const Descriptor *message, const char *file, int line) {
  if (!gangway_cuda_release(pointer->base)) return _FortranAPointerDeallocate(pointer, has_status, message, file, line);
  pointer->base = 0;
  return 0;
}

void _FortranAInitialize(Descriptor *, const char *, int);
void gangway_cuf_initialise(Descriptor *x, const char *file, int line) {
  char *own = x->base;
  if (!gangway_cuda_owns(own)) return _FortranAInitialize(x, file, line);
  /* Each element is the same, so one serves. */
  union { Descriptor one; char room[sizeof(Descriptor) + ADDENDUM_BYTES]; } copy = {*x};
  memcpy(copy.one.dimensions, x->dimensions + x->rank, ADDENDUM_BYTES);
  copy.one.rank = 0, copy.one.base = malloc(x->length);
  _FortranAInitialize(&copy.one, file, line);
  gangway_cuda_assign(x, &copy.one, 0);
  free(copy.one.base);
}

/* That runtime's ways to allocate and free elements, of which a descriptor names one. What it allocates anew is the host's at first. */
extern struct { void *allocate; void (*free)(void *); } _ZN7Fortran7runtime17allocatorRegistryE[];
void gangway_cuf_start(void) {
  __auto_type all = _ZN7Fortran7runtime17allocatorRegistryE;
  all[OUR_ALLOCATOR].allocate = all[0].allocate, all[OUR_ALLOCATOR].free = gangway_cuf_free;
}

/* The routines of cuBLAS that take no handle share one for each device, and keep their last error. */

enum { MOST_DEVICES = 64 };
__attribute__((weak)) _Thread_local void *gangway_blas_handles[MOST_DEVICES];
__attribute__((weak)) _Thread_local int gangway_blas_error;
int cublasCreate_v2(void *), cublasDestroy_v2(void *), cublasSetStream_v2(void *, long), cublasGetStream_v2(void *, void *);
int cublasSetPointerMode_v2(void *, int), cublasGetPointerMode_v2(void *, void *), cublasGetVersion_v2(void *, void *);

static int blas_status(int status, const char *routine) {
  if (status) gangway_blas_error = status, dprintf(2, "warning: %s has failed, with the status %d\n", routine, status);
  return status;
}

static void **blas_slot(void) {
  int device = 0;
  gangway_cuda_device(&device);
  return &gangway_blas_handles[device % MOST_DEVICES];
}

static void *blas_handle(void) {
  void **slot = blas_slot();
  if (!*slot) blas_status(cublasCreate_v2(slot), "cublasCreate");
  return *slot;
}

static int blas_end(void) {
  void **slot = blas_slot(), *handle = *slot;
  *slot = 0;
  return handle ? cublasDestroy_v2(handle) : 0;
}

/* Has a call read its scalars, and leave its result, in the memory that `scalar` is in. */
#define WITH_SCALARS(handle, scalar, call)                                     \
  ({                                                                           \
    int own = gangway_cuda_owns(scalar), mode = own;                           \
    cublasGetPointerMode_v2(handle, &mode);                                    \
    if (own && !mode) cublasSetPointerMode_v2(handle, own);                    \
    int status = call;                                                         \
    if (own && !mode) cublasSetPointerMode_v2(handle, mode);                   \
    status;                                                                    \
  })

/* The number of a letter among the choices. cuBLAS refuses any other. */
static int choice(const char *letter, const char *choices) {
  for (int index = 0; choices[index]; index++)
    if (choices[index] == (*letter | ' ')) return index;
  return -1;
}

static int op(const char *letter) { return choice(letter, "ntc"); }
static int fill(const char *letter) { return choice(letter, "lu"); }
static int unit(const char *letter) { return choice(letter, "nu"); }
static int hand(const char *letter) { return choice(letter, "lr"); }
