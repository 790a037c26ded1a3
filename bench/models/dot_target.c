/* `acc/dot.c` with OpenMP's directives. */
// flags: -mp=gpu
#include "../bench.h"

static double dot(long n, const double *a, const double *b) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+:sum)
  for (long i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

int main(int argc, char **argv) {
  long n = SIZE(1 << 27, 1 << 24);
  double ms, sum, *a = noisy(n, 0), *b = noisy(n, 1);
#pragma omp target data map(to:a[0:n], b[0:n])
  MEASURE(ms, sum = dot(n, a, b));
  report("dot", ms, sum);
}
