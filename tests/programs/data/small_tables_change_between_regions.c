// A table in no clause gives each region what the host has put there last, whatever earlier regions have done with its copy.
// targets: check gpu
// check: allow=stale
#include "../expect.h"

enum { N = 200, ROUNDS = 12 };

static struct { double scale; int shift; } settings = {1, 0};

static void apply(double *sums, const int *weights) {
#pragma acc parallel loop present(sums[0 : N])
  for (int i = 0; i < N; i++) sums[i] += settings.scale * weights[i % 4] + settings.shift;
}

int main(void) {
  int weights[4] = {1, 2, 3, 4}, reset = 0;
  double sums[N] = {0}, want[N] = {0};
#pragma acc data copy(sums) create(reset)
  for (int round = 0; round < ROUNDS; round++) {
    if (round % 3 == 2) weights[round % 4] += 10;
    if (round % 5 == 4) settings.shift++;
    if (round == 7) {
#pragma acc serial
      weights[1] = 50, settings.scale = 2;
    }
#pragma acc data copyin(weights[0 : 4])
    if (round % 2) apply(sums, weights);
    reset = round;
#pragma acc update device(reset)
    reset = -1;
#pragma acc parallel loop present(reset)
    for (int i = 0; i < N; i++) sums[i] += settings.scale * weights[i % 4] + reset;
    for (int i = 0; i < N; i++)
      want[i] += (1 + round % 2) * settings.scale * weights[i % 4] + round % 2 * settings.shift + round;
  }
  CHECK_EACH(i, N, sums[i], want[i]);
  return ok();
}
