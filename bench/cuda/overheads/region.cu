// The twin of region.c: a launch and a wait.
#include "../../bench.h"

enum { N = 256, REGIONS = 2000 };

__global__ void add(double *a) { a[blockIdx.x * blockDim.x + threadIdx.x] += 1; }

static void step(double *a) {
  for (int region = 0; region < REGIONS; region++) {
    add<<<N / 128, 128>>>(a);
    cudaDeviceSynchronize();
    now_ms();
  }
}

int main() {
  double *a = noisy(N, 1), *on_device, ms;
  cudaMalloc(&on_device, N * sizeof *a);
  cudaMemcpy(on_device, a, N * sizeof *a, cudaMemcpyHostToDevice);
  MEASURE(ms, step(on_device));
  cudaMemcpy(a, on_device, N * sizeof *a, cudaMemcpyDeviceToHost);
  report("region", ms, checksum(a, N));
}
