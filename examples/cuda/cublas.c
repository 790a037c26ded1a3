// Passes an OpenACC array to cuBLAS, between two kernels on one queue.
//
//     gwcc -acc=gpu -cudalib=cublas cublas.c && ./a.out
#include <cublas_v2.h>
#include <openacc.h>
#include <stdio.h>

enum { N = 1 << 22 };
static double x[N], y[N];

int main(void) {
  cublasHandle_t blas;
  if (cublasCreate(&blas) || cublasSetStream(blas, acc_get_cuda_stream(1))) return puts("cuBLAS failed to start"), 1;
  double scale = 3, sum = 0;
  int failed;
#pragma acc data create(x, y) copy(sum)
  {
#pragma acc parallel loop async(1)
    for (int i = 0; i < N; i++) x[i] = i, y[i] = 1;
#pragma acc host_data use_device(x, y)
    failed = cublasDaxpy(blas, N, &scale, x, 1, y, 1);
#pragma acc parallel loop async(1) reduction(+:sum)
    for (int i = 0; i < N; i++) sum += y[i];
#pragma acc wait(1)
  }
  cublasDestroy(blas);
  if (failed || sum != N + 1.5 * N * (N - 1)) return printf("the sum is %.0f\n", sum), 1;
  puts("ok");
}
