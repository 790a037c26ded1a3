// A stand-in for the driver of one GPU of compute capability 9.0. It prints a letter for each launch and each wait, and for
// each upload if UPLOADS is set. It says on standard error which kind of code it has loaded.
#include <stdio.h>
#include <stdlib.h>

enum { INTEGRATED = 18, MAJOR = 75, MINOR = 76, PAGEABLE_MEMORY_ACCESS = 88, USES_HOST_PAGE_TABLES = 100 };

int cuDeviceGetCount(int *count) { return *count = 1, 0; }
int cuDeviceGetAttribute(int *value, int which) {
  int reaches_host = which == INTEGRATED || which == PAGEABLE_MEMORY_ACCESS || which == USES_HOST_PAGE_TABLES;
  return *value = which == MAJOR ? 9 : which == MINOR || reaches_host ? 0 : 1, 0;
}
int cuDeviceTotalMem_v2(size_t *total) { return *total = 1 << 30, 0; }
int cuMemAlloc_v2(void **block, size_t size) { return *block = aligned_alloc(4096, size + 4096), 0; }
int cuMemHostAlloc(void **block, size_t size) { return *block = malloc(size), 0; }
int cuModuleLoadDataEx(void *module, const char *code) {
  int is_cubin = code[0] == 0x7f;
  if (is_cubin && getenv("OLD_DRIVER")) return 200;
  return fputs(is_cubin ? "cubin" : "ptx", stderr), 0;
}
int cuFuncGetAttribute(int *value, int which) { return *value = which == 0 ? 1024 : 0, 0; }
// As if another thread wrote there meanwhile.
float *changed_by_launch;
int cuLaunchKernel(void) {
  if (changed_by_launch) ++*changed_by_launch;
  return putchar('L'), 0;
}
// It may start while the one before it runs.
int cuLaunchKernelEx(void) { return getenv("OVERLAPS") ? putchar('l') < 0 : cuLaunchKernel(); }
int cuStreamSynchronize(void) { return putchar('W'), 0; }
int cuMemcpyHtoDAsync_v2(void) { return getenv("UPLOADS") && putchar('U') < 0; }
