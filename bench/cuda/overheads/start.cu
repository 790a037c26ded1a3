// The twin of start.c.
#include "../../bench.h"
#include "../../overheads/many.h"

#define KERNEL(n) __global__ void kernel##n(double *a) { a[threadIdx.x] = BODY(a[threadIdx.x], n); }
MANY

int main() {
  double *a = noisy(N, 1), *on_device, began = now_ms();
  cudaMalloc(&on_device, N * sizeof *a);
  cudaMemcpy(on_device, a, N * sizeof *a, cudaMemcpyHostToDevice);
  kernel100<<<1, N>>>(on_device);
  cudaMemcpy(a, on_device, N * sizeof *a, cudaMemcpyDeviceToHost);
  report("start", now_ms() - began, checksum(a, N));
}
