// Sends a program's allocations to the runtime's heap. The driver compiles this into each link that has -gpu=managed
// or -gpu=pinned, with IS_MANAGED defined as 1 or 0.
//
// Allocation is wrapped by the linker, so it changes only for the code in that link, and not for the C library, MPI
// or the CUDA driver. Any of those may be handed a block, so `free` and its like are replaced for the whole process.
// So is `operator new`, because the C++ library allocates for `std::string` in code of its own.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOCAL __attribute__((visibility("hidden")))
#define WEAK __attribute__((weak))
// In place of an address or a size: the C library is to be asked instead.
#define ELSEWHERE SIZE_MAX

int gangway_heap_start(int is_managed, int sees_every_free);
uintptr_t gangway_heap_allocate(size_t size, size_t alignment);
int gangway_heap_free(void *block);
size_t gangway_heap_size(void *block);
int gangway_heap_resize(void *block, size_t size);

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void *__real_memalign(size_t alignment, size_t size);

// One for the process, however many of its libraries have this file. The loader calls `free` before any constructor
// has run, and the runtime must not be started from there.
WEAK atomic_int gangway_interposed_heap;

// The function that ours hides. Null while this thread is looking one up, which may itself free memory.
static void *next(void *_Atomic *known, const char *name) {
  static _Thread_local volatile int is_looking __attribute__((tls_model("initial-exec")));
  if (!*known && !is_looking) {
    is_looking = 1;
    *known = dlsym(RTLD_NEXT, name);
    is_looking = 0;
  }
  return *known;
}

static void *failure(int reason) {
  errno = reason;
  return NULL;
}

static uintptr_t from_heap(size_t size, size_t alignment) {
  return gangway_interposed_heap ? gangway_heap_allocate(size, alignment) : ELSEWHERE;
}

static size_t size_in_heap(void *block) { return gangway_interposed_heap ? gangway_heap_size(block) : ELSEWHERE; }

static void *allocate(size_t size, size_t alignment) {
  uintptr_t block = from_heap(size, alignment);
  if (block != ELSEWHERE) return block ? (void *)block : failure(ENOMEM);
  return alignment <= 16 ? __real_malloc(size) : __real_memalign(alignment, size);
}

static void *_Atomic next_free;

void gangway_interposed_free(void *block) {
  if (!block) return;
  if (gangway_interposed_heap) {
    int saved = errno, was_ours = gangway_heap_free(block);
    errno = saved;
    if (was_ours) return;
  }
  void (*other)(void *) = next(&next_free, "free");
  if (other) other(block);
}

WEAK void free(void *block) __attribute__((alias("gangway_interposed_free")));

WEAK size_t malloc_usable_size(void *block) {
  static void *_Atomic known;
  size_t size = size_in_heap(block);
  return size != ELSEWHERE ? size : ((size_t (*)(void *))next(&known, "malloc_usable_size"))(block);
}

static void *move(void *block, size_t old_size, size_t size) {
  void *moved = size ? allocate(size, 1) : NULL;
  if (moved) memcpy(moved, block, old_size < size ? old_size : size);
  if (moved || !size) free(block);
  return moved;
}

// For other libraries: a block stays on the side where it is.
static void *reallocate(void *block, size_t size) {
  static void *_Atomic known;
  size_t old_size = size_in_heap(block);
  if (old_size == ELSEWHERE) return ((void *(*)(void *, size_t))next(&known, "realloc"))(block, size);
  return size && gangway_heap_resize(block, size) ? block : move(block, old_size, size);
}

WEAK void *realloc(void *block, size_t size) __attribute__((alias("reallocate")));

LOCAL void *__wrap_malloc(size_t size) { return allocate(size, 1); }

LOCAL void *__wrap_calloc(size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes)) return failure(ENOMEM);
  uintptr_t block = from_heap(bytes, 1);
  if (block == ELSEWHERE) return __real_calloc(count, size);
  return block ? memset((void *)block, 0, bytes) : failure(ENOMEM);
}

LOCAL void *__wrap_realloc(void *block, size_t size) {
  if (!block) return allocate(size, 1);
  if (gangway_interposed_heap && size_in_heap(block) == ELSEWHERE) return move(block, malloc_usable_size(block), size);
  return __real_realloc(block, size);
}

LOCAL void *__wrap_reallocarray(void *block, size_t count, size_t size) {
  size_t bytes;
  return __builtin_mul_overflow(count, size, &bytes) ? failure(ENOMEM) : __wrap_realloc(block, bytes);
}

static int is_power_of_two(size_t number) { return number && !(number & (number - 1)); }

LOCAL void *__wrap_aligned_alloc(size_t alignment, size_t size) {
  return is_power_of_two(alignment) ? allocate(size, alignment) : failure(EINVAL);
}

LOCAL void *__wrap_memalign(size_t alignment, size_t size) {
  size_t rounded = 1;
  while (rounded && rounded < alignment) rounded <<= 1;
  return __wrap_aligned_alloc(rounded, size);
}

LOCAL void *__wrap_valloc(size_t size) { return allocate(size, sysconf(_SC_PAGESIZE)); }

LOCAL int __wrap_posix_memalign(void **result, size_t alignment, size_t size) {
  if (!is_power_of_two(alignment) || alignment < sizeof(void *)) return EINVAL;
  void *block = allocate(size, alignment);
  if (block) *result = block;
  return block ? 0 : ENOMEM;
}

LOCAL char *__wrap_strndup(const char *text, size_t most) {
  size_t length = strnlen(text, most);
  char *copy = allocate(length + 1, 1);
  if (!copy) return NULL;
  copy[length] = 0;
  return memcpy(copy, text, length);
}

LOCAL char *__wrap_strdup(const char *text) { return __wrap_strndup(text, strlen(text)); }

// The C++ library's other forms of `new` call these two, and its `delete` calls `free`. A program's own forms win.
typedef void (*new_handler)(void);
WEAK new_handler get_new_handler(void) __asm__("_ZSt15get_new_handlerv");
WEAK void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");
WEAK void *plain_new(size_t size) __asm__("_Znwm");
WEAK void *aligned_new(size_t size, size_t alignment) __asm__("_ZnwmSt11align_val_t");

static void *new_block(size_t size, size_t alignment) {
  for (;;) {
    void *block = allocate(size ? size : 1, alignment);
    if (block) return block;
    new_handler handler = get_new_handler ? get_new_handler() : NULL;
    (handler ? handler : throw_bad_alloc ? throw_bad_alloc : abort)();
  }
}

void *plain_new(size_t size) { return new_block(size, 1); }

void *aligned_new(size_t size, size_t alignment) { return new_block(size, alignment); }

// After the objects have registered their targets, and before the program's own constructors.
__attribute__((constructor(102))) static void start(void) {
  next(&next_free, "free");
  int sees_every_free = dlsym(RTLD_DEFAULT, "free") == dlsym(RTLD_DEFAULT, "gangway_interposed_free");
  if (gangway_heap_start(IS_MANAGED, sees_every_free)) gangway_interposed_heap = 1;
}
