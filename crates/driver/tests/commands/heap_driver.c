// Stands in for libcuda.so.1, with the traits of its memory that a heap must survive: a child of `fork` doesn't
// inherit it, and it goes away in an exit handler that `cuInit` registers. The test adds the other functions.
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { DEINITIALIZED = 4, MEMORY = 64 << 20 };

static struct {
  void *start;
  size_t size;
} regions[100];
static int count, has_ended;

static void end(void) {
  for (int i = 0; i < count; i++) munmap(regions[i].start, regions[i].size);
  has_ended = 1;
}

static int allocate(void **start, size_t size, const char *kind) {
  if (has_ended) return DEINITIALIZED;
  free(realloc(malloc(10), 1000));
  *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(*start, size, MADV_DONTFORK);
  regions[count].start = *start, regions[count++].size = size;
  fprintf(stderr, "%s\n", kind);
  return 0;
}

int cuInit(unsigned flags) { return atexit(end); }
int cuDeviceGetCount(int *devices) { return *devices = 1, 0; }
int cuMemGetInfo_v2(size_t *unused, size_t *total) { return *unused = *total = MEMORY, 0; }
int cuMemAllocManaged(void **start, size_t size, unsigned flags) { return allocate(start, size, "managed"); }
int cuMemHostAlloc(void **start, size_t size, unsigned flags) { return allocate(start, size, "pinned"); }
