// A stand-in for the driver: two GPUs whose contexts are 1 and 2, and streams that only note whether they have work.
#include <stdio.h>
#include <stdlib.h>

typedef struct { int is_busy, is_destroyed; } Stream;
static _Thread_local long current;
static unsigned long long resets;
static _Thread_local int capture_mode;
long last_allocating_context, context_waits, is_capturing;

static int use(Stream *stream) { return resets || (stream && stream->is_destroyed) ? puts("a stream is gone"), 400 : 0; }
void add_work(Stream *stream) { stream->is_busy = 1; }
void reset(void) { resets++; }

int cuDeviceGetCount(int *count) { return *count = 2, 0; }
int cuDeviceGet(int *device, int number) { return *device = number, 0; }
int cuDeviceGetAttribute(int *value) { return *value = 9, 0; }
int cuDeviceTotalMem_v2(size_t *total) { return *total = 1 << 30, 0; }
int cuMemGetInfo_v2(size_t *left, size_t *total) { return *left = *total = 1 << 30, 0; }
int cuDevicePrimaryCtxRetain(long *context, int device) { return *context = device + 1, 0; }
int cuCtxGetCurrent(long *context) { return *context = current, 0; }
int cuCtxGetDevice(int *device) { return current ? *device = current - 1, 0 : 201; }
int cuCtxGetId(long context, unsigned long long *id) { return *id = 10 * resets + context, 0; }
int cuCtxSetCurrent(long context) { return current = context, 0; }
int cuCtxSynchronize(void) { return context_waits++, 0; }
int cuThreadExchangeStreamCaptureMode(int *mode) { int old = capture_mode; return capture_mode = *mode, *mode = old, 0; }
int cuMemAlloc_v2(void **block, size_t size) {
  if (is_capturing && capture_mode != 2) return 900;
  return last_allocating_context = current, *block = aligned_alloc(4096, size + 4096), 0;
}
int cuStreamCreate(Stream **stream) { return *stream = calloc(1, sizeof(Stream)), 0; }
int cuStreamQuery(Stream *stream) { return use(stream) ?: stream && stream->is_busy ? 600 : 0; }
int cuStreamSynchronize(Stream *stream) { return stream ? stream->is_busy = 0, use(stream) : 0; }
int cuEventRecord(void *event, Stream *stream) { return use(stream); }
