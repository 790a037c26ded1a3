// Each thread has its own across barriers, also as a reduction's copy. So does an iteration that sizes one, and a counter from outside.
// flags: -mp=gpu
#include "../expect.h"

static void count(int *bins, int n) {
#pragma omp parallel for reduction(+ : bins[0 : n])
  for (int i = 0; i < 100; i++) bins[i % n]++;
}

int main(void) {
  int bins[40] = {0}, picked[64], n = opaque(10), total = 0, i;
#pragma omp target parallel map(bins) num_threads(4)
  for (int round = 0; round < 3; round++) {
    int own[n];
    for (int bin = 0; bin < n; bin++) own[bin] = 0;
#pragma omp for
    for (int each = 0; each < 100; each++) own[each % n]++;
#pragma omp critical
    for (int bin = 0; bin < n; bin++) bins[bin] += own[bin];
  }
#pragma omp target teams distribute map(bins)
  for (int part = 0; part < 4; part++) count(bins + 10 * part, 10);
  CHECK_EACH(bin, 40, bins[bin], bin < 10 ? 40 : 10);

#pragma omp target teams distribute parallel for map(from : picked)
  for (i = 0; i < 64; i++) {
    int length = i % 5 + 1, window[length];
    for (int k = 0; k < length; k++) window[k] = k + i; // info: threads can't share `window`
    picked[i] = window[i % length];
  }
  CHECK_EACH(at, 64, picked[at], at + at % (at % 5 + 1));

#pragma omp target parallel for map(total)
  for (i = 0; i < 300; i++) {
#pragma omp critical
    total += i;
  }
  CHECK(total, 44850);
  return ok();
}
