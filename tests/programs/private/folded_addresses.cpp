// clang works out these addresses as constants: a `const` pointer's target, and the end of a member of a global.
#include <algorithm>
#include <numeric>

#include "../expect.h"

static long bins[4];
static struct { double before, weights[4], total; } all = {0, {1, 2, 3, 4}, 0};

int main() {
  long *const counts = bins;
#pragma acc parallel loop reduction(+ : counts[0 : 4])
  for (int i = 0; i < 40000; i++) counts[i % 4]++;
  CHECK_EACH(i, 4, bins[i], 10000);

#pragma acc parallel loop reduction(+ : all.total)
  for (int i = 0; i < 64; i++)
    for (double weight : all.weights) all.total += weight;
  CHECK(all.total, 640);

  double sum = 0;
#pragma acc parallel loop private(all.weights) reduction(+ : sum)
  for (int i = 0; i < 64; i++) {
    for (double &weight : all.weights) weight = i;
    sum += all.weights[3];
  }
  CHECK(sum, 2016);

#pragma acc parallel loop private(all.weights) reduction(+ : all.total)
  for (int i = 0; i < 64; i++) {
    std::fill(all.weights, all.weights + 4, 1.0);
    all.total += std::accumulate(all.weights + 1, &all.weights[4], 0.0);
  }
  CHECK(all.total, 640 + 3 * 64);
  return ok();
}
