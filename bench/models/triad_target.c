/* `acc/triad.c` with OpenMP's directives. */
// flags: -mp=gpu
#include "../bench.h"

static void triad(long n, double *restrict a, const double *restrict b, const double *restrict c) {
#pragma omp target teams distribute parallel for
  for (long i = 0; i < n; i++) a[i] = b[i] + 0.4 * c[i];
}

int main(int argc, char **argv) {
  long n = SIZE(1 << 27, 1 << 24);
  double ms, *a = noisy(n, 0), *b = noisy(n, 1), *c = noisy(n, 2);
#pragma omp target data map(from:a[0:n]) map(to:b[0:n], c[0:n])
  MEASURE(ms, triad(n, a, b, c));
  report("triad", ms, checksum(a, n));
}
