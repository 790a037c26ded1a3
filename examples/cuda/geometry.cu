// Device functions for the kernels of geometry.c, and a kernel of its own that works on OpenACC's data.
#include <cstdio>

#include "geometry.h"

extern "C" __device__ Point midpoint(Point a, Point b) { return {(a.x + b.x) / 2, (a.y + b.y) / 2, (a.z + b.z) / 2}; }

extern "C" __device__ Box grown(Box box, short steps) {
  for (int k = 0; k < 3; k++) box.low[k] -= steps, box.high[k] += steps;
  return box;
}

extern "C" __device__ void announce(Tag tag, float value) { printf("%c%d = %.1f\n", tag.letter, tag.number, value); }

static __global__ void negate_each(float *values, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] = -values[i];
}

extern "C" void negate(float *values, int n, void *stream) {
  negate_each<<<(n + 127) / 128, 128, 0, (cudaStream_t)stream>>>(values, n);
}
