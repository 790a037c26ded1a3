// cuBLAS's product, and then a warp for each row, which adds the bias and keeps the row in registers.
#include <cublas_v2.h>

#include "twin.cuh"

constexpr int MOST_LABELS = 1024, EACH = MOST_LABELS / 32;

__global__ void __launch_bounds__(128) softmax(int count, int labels, int features, const double *__restrict__ bias, double *y) {
  int sample = blockIdx.x * 4 + threadIdx.y, lane = threadIdx.x;
  if (sample >= count) return;
  double own[EACH], most = -INFINITY, total = 0, *row = y + (long)sample * labels + lane;
#pragma unroll
  for (int i = 0; i < EACH; i++) own[i] = 32 * i + lane < labels ? (row[32 * i] + bias[32 * i + lane]) / features : -INFINITY;
#pragma unroll
  for (int i = 0; i < EACH; i++) most = fmax(most, own[i]);
  for (int distance = 16; distance; distance /= 2) most = fmax(most, __shfl_xor_sync(~0u, most, distance));
#pragma unroll
  for (int i = 0; i < EACH; i++) total += own[i] = exp(own[i] - most);
  for (int distance = 16; distance; distance /= 2) total += __shfl_xor_sync(~0u, total, distance);
#pragma unroll
  for (int i = 0; i < EACH; i++)
    if (32 * i + lane < labels) row[32 * i] = own[i] / total;
}

int main(int argc, char **argv) {
  int count = SIZE(30000, 500), features = SIZE(300, 100), labels = SIZE(1000, 200);
  long inputs = (long)count * features, outputs = (long)count * labels;
  double ms, one = 1, zero = 0, *x = to_device(noisy(inputs, 0), inputs), *w = to_device(noisy(labels * features, 1), labels * features);
  double *bias = to_device(noisy(labels, 2), labels), *y = to_device(noisy(outputs, 3), outputs);
  cublasHandle_t handle;
  if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) return fprintf(stderr, "cuBLAS can't start\n"), 1;
  auto classify = [&] {
    cublasDgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, labels, count, features, &one, w, features, x, features, &zero, y, labels);
    softmax<<<blocks(count, 4), dim3(32, 4)>>>(count, labels, features, bias, y);
    finish();
  };
  MEASURE(ms, classify());
  report("classifier", ms, checksum(to_host(y, outputs), outputs));
}
