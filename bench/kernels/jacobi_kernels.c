/* `acc/jacobi.c` with a bare `kernels` and no `loop` directive. */
#include "../bench.h"

static double sweep(int n, double (*restrict a)[n], double (*restrict next)[n]) {
  double error = 0;
#pragma acc kernels present(a[0:n][0:n], next[0:n][0:n])
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++) {
      next[j][i] = 0.25 * (a[j][i + 1] + a[j][i - 1] + a[j - 1][i] + a[j + 1][i]);
      error = fmax(error, fabs(next[j][i] - a[j][i]));
    }
#pragma acc kernels present(a[0:n][0:n], next[0:n][0:n])
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++) a[j][i] = next[j][i];
  return error;
}

int main(int argc, char **argv) {
  int n = SIZE(8192, 2048);
  long cells = (long)n * n;
  double ms, error, *a = noisy(cells, 0), *next = noisy(cells, 1);
#pragma acc data copy(a[0:cells]) create(next[0:cells])
  MEASURE(ms, error = sweep(n, (double (*)[n])a, (double (*)[n])next));
  report("jacobi", ms, checksum(a, cells) * error);
}
