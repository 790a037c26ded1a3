// Arrays of run-time size: by atomic updates on a GPU where each access is an update, and by copies otherwise.
#include <complex.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(test) if (!(test)) return printf("line %d\n", __LINE__), 1

__attribute__((noinline)) static void bump(long *bins, int bin) { bins[bin] += 3; }

static int run(int bins, int n) {
  long *count = calloc(bins + 2, sizeof *count), *called = calloc(bins, sizeof *called);
  float *low = malloc(bins * sizeof *low), *high = malloc(bins * sizeof *high);
  double complex *waves = calloc(bins, sizeof *waves);
  double *product = malloc(bins * sizeof *product), *columns = calloc(bins, sizeof *columns);
  bool *seen = calloc(bins, sizeof *seen);
  for (int b = 0; b < bins; b++) low[b] = 1e9, high[b] = -1, product[b] = 3;

#pragma acc parallel loop reduction(+:count[1:bins], waves[0:bins]) async(1) // info: of count by atomic updates
  for (int i = 0; i < n; i++) {
    count[1 + i % bins]++;
    count[1 + i % bins] += 2;
    waves[i % bins] += 1 - 2 * I;
  }
#pragma acc parallel loop reduction(min:low[:bins]) reduction(max:high[:bins]) // info: of high by atomic updates
  for (int i = 0; i < n; i++) {
    low[i % bins] = fminf(low[i % bins], i);
    if (i > high[i % bins]) high[i % bins] = i;
  }
#pragma acc kernels loop reduction(||:seen[:bins]) // info: of seen by atomic updates
  for (int i = 0; i < n; i++)
    if (i % bins % 2) seen[i % bins] = true;
#pragma acc parallel loop reduction(+:columns[:bins]) // info: of columns by atomic updates
  for (int i = 0; i < 9; i++)
    for (int b = 0; b < bins; b++) columns[b] += i * b;
#pragma acc parallel loop reduction(+:called[:bins]) reduction(*:product[:bins]) num_gangs(3) vector_length(32)
  for (int i = 0; i < n; i++) {
    bump(called, i % bins);
    product[i % bins] *= -1;
  }
#pragma acc wait
  CHECK(count[0] == 0 && count[bins + 1] == 0);
  for (int b = 0; b < bins; b++) {
    int hits = n / bins + (b < n % bins);
    CHECK(count[1 + b] == 3 * hits && called[b] == 3 * hits && waves[b] == hits * (1 - 2 * I));
    CHECK(low[b] == (hits ? b : 1e9f) && high[b] == (hits ? b + (hits - 1) * bins : -1));
    CHECK(seen[b] == (hits && b % 2) && columns[b] == 36 * b && product[b] == (hits % 2 ? -3 : 3));
  }
  return 0;
}

// A gang's own array, and a copy in scratch memory that the code between levels updates.
static int inner(int width) {
  long total[9], *spread = calloc(width, sizeof *spread), own[40];
#pragma acc parallel loop gang private(own) reduction(+:spread[:width]) num_gangs(2) vector_length(32) copyout(total)
  for (int i = 0; i < 9; i++) {
    for (int b = 0; b < 40; b++) own[b] = i;
#pragma acc loop vector reduction(+:own)
    for (int k = 0; k < 400; k++) own[k % 40] += k;
    total[i] = own[3];
    if (spread[1] >= 0) spread[0] += 1000;
#pragma acc loop vector reduction(+:spread[:width])
    for (int k = 0; k < 50; k++) bump(spread, k % width);
  }
  for (int i = 0; i < 9; i++) CHECK(total[i] == i + 30 + 1800);
  CHECK(spread[0] == 9000 + 9 * 30 && spread[width - 1] == 9 * 30);
  return 0;
}

int main(int argc, char **argv) {
  if (run(argc + 100, 5003) || run(argc, 300) || run(argc + 6, 0) || inner(argc + 4)) return 1;
  puts("ok");
}
