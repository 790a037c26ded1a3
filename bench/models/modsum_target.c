/* `acc/modsum.c` with OpenMP's directives. */
// flags: -mp=gpu
#include "../bench.h"

static long modsum(int n) {
  long sum = 0;
#pragma omp target teams distribute parallel for reduction(+:sum) map(tofrom:sum)
  for (int i = 0; i < n; i++) sum += i % 11;
  return sum;
}

int main(int argc, char **argv) {
  int n = SIZE(2000000000, 100000000);
  double ms;
  volatile long sum;
  MEASURE(ms, sum = modsum(n));
  report("modsum", ms, sum);
}
