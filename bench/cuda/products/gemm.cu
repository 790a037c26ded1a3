// cuBLAS's product. Its matrices are by columns, so the factors change places.
#include <cublas_v2.h>

#include "twin.cuh"

int main(int argc, char **argv) {
  int n = SIZE(2048, 448);
  double ms, one = 1, zero = 0, *a = to_device(noisy(n * n, 0), n * n), *b = to_device(noisy(n * n, 1), n * n);
  double *c = to_device(noisy(n * n, 2), n * n);
  cublasHandle_t handle;
  if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) return fprintf(stderr, "cuBLAS can't start\n"), 1;
  MEASURE(ms, (cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n), finish()));
  report("gemm", ms, checksum(to_host(c, n * n), n * n));
}
