// Each thread of an OpenMP team runs regions on its own part of an array.
// flags: -mp
#include <omp.h>
#include <stdio.h>

enum { THREADS = 3, PART = 50000 };

int main(void) {
  static long a[THREADS * PART];
  long total = 0;
#pragma omp parallel for num_threads(THREADS) reduction(+:total)
  for (int t = 0; t < THREADS; t++) {
    long *part = a + t * PART, sum = 0;
#pragma acc parallel loop copyout(part[0:PART]) reduction(+:sum)
    for (int i = 0; i < PART; i++) sum += part[i] = t * PART + i;
    total += sum;
  }
  long n = THREADS * PART, wrong = 0;
#pragma omp parallel for reduction(+:wrong)
  for (int i = 0; i < n; i++) wrong += a[i] != i;
  puts(_OPENMP && !wrong && total == n * (n - 1) / 2 ? "ok" : "wrong");
}
