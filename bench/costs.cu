// The measurements that the planner's cost model is fitted to: five nests, at many trip counts, with each number of lanes for an outer
// iteration. Each line has the nest, its outer and inner counts, and microseconds for each of LANES, or -1 where that was not tried.
//
//     nvcc -O3 -std=c++17 -arch=native bench/costs.cu && ./a.out
#include <algorithm>
#include <cstdio>

enum Nest { ROW_SUMS, COLUMN_SUMS, SCALED_ROWS, ARITHMETIC, SCALED_COLUMNS };
constexpr unsigned LANES[] = {1, 2, 4, 8, 16, 32, 128, 256, 512, 1024};
constexpr size_t ELEMENTS = 1 << 26;

__device__ float join(float sum) {
  __shared__ float of_warp[32];
  for (unsigned distance = min(blockDim.x, 32u) / 2; distance; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  if (blockDim.x <= 32) return sum;
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return 0;
  sum = threadIdx.x < blockDim.x / 32 ? of_warp[threadIdx.x] : 0;
  for (int distance = 16; distance; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  return sum;
}

template <Nest nest> __global__ void kernel(float *a, float *b, unsigned outer, unsigned inner) {
  constexpr bool sums = nest == ROW_SUMS || nest == COLUMN_SUMS;
  unsigned row = blockIdx.x * blockDim.y + threadIdx.y;
  float sum = 0;
#pragma unroll(sums ? 4 : 1)
  for (unsigned i = threadIdx.x; row < outer && i < inner; i += blockDim.x) {
    size_t at = nest == ROW_SUMS || nest == SCALED_ROWS ? size_t{row} * inner + i : size_t{i} * outer + row;
    if constexpr (sums) {
      sum += a[at];
    } else if constexpr (nest == ARITHMETIC) {
      float x = i + row;
      for (int step = 0; step < 40; step++) x = x * x + .5f;
      sum += x;
    } else {
      b[at] = 2 * a[at];
    }
  }
  if constexpr (sums || nest == ARITHMETIC) {
    sum = join(sum);
    if (row < outer && threadIdx.x == 0) b[row] = sum;
  }
}

template <Nest nest> float least_microseconds(float *a, float *b, unsigned outer, unsigned inner, unsigned lanes) {
  if (inner / lanes > 30000 || size_t{outer} * lanes > 4 * ELEMENTS) return -1;
  cudaEvent_t start, end;
  cudaEventCreate(&start), cudaEventCreate(&end);
  float least = 1e9, ms;
  for (unsigned round = 0, workers = std::max(128 / lanes, 1u); round < 3; round++) {
    cudaEventRecord(start);
    kernel<nest><<<(outer + workers - 1) / workers, dim3(lanes, workers)>>>(a, b, outer, inner);
    cudaEventRecord(end), cudaEventSynchronize(end), cudaEventElapsedTime(&ms, start, end);
    least = std::min(least, 1000 * ms);
  }
  cudaEventDestroy(start), cudaEventDestroy(end);
  return least;
}

template <Nest nest> void sweep(float *a, float *b) {
  for (unsigned outer : {8, 50, 300, 2400, 16000, 100000, 1000000, 5000000})
    for (unsigned inner : {3, 8, 20, 64, 200, 1000, 4000, 25000, 200000}) {
      if (size_t{outer} * inner > ELEMENTS) continue;
      printf("%d %u %u", nest, outer, inner);
      for (unsigned lanes : LANES) printf(" %.1f", least_microseconds<nest>(a, b, outer, inner, lanes));
      puts("");
    }
}

int main() {
  float *a, *b;
  cudaMalloc(&a, ELEMENTS * sizeof *a), cudaMalloc(&b, ELEMENTS * sizeof *b);
  cudaMemset(a, 1, ELEMENTS * sizeof *a);
  sweep<ROW_SUMS>(a, b), sweep<COLUMN_SUMS>(a, b), sweep<SCALED_ROWS>(a, b), sweep<ARITHMETIC>(a, b), sweep<SCALED_COLUMNS>(a, b);
  return cudaGetLastError();
}
