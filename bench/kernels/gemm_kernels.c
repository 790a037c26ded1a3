/* `acc/gemm.c` with a bare `kernels` and no `loop` directive. */
#include "../bench.h"

static void gemm(int n, const double *restrict a, const double *restrict b, double *restrict c) {
#pragma acc kernels present(a[0:n * n], b[0:n * n], c[0:n * n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

int main(int argc, char **argv) {
  int n = SIZE(2048, 448);
  double ms, *a = noisy(n * n, 0), *b = noisy(n * n, 1), *c = noisy(n * n, 2);
#pragma acc data copyin(a[0:n * n], b[0:n * n]) copyout(c[0:n * n])
  MEASURE(ms, gemm(n, a, b, c));
  report("gemm", ms, checksum(c, n * n));
}
