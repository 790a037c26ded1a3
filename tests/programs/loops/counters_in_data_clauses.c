// Checks that a data clause brings back what the header of a plain loop steps.
#include "../expect.h"

int main(void) {
  int steps = -1;
  double error = 1;
#pragma acc serial copy(steps, error)
  for (steps = 0; steps < 100 && error > 0.01; steps++) error /= 2;
  CHECK(steps, 7);

  int a[10], total = 0;
  for (int i = 0; i < 10; i++) a[i] = i;
#pragma acc parallel num_gangs(1) copy(total) copyin(a)
  for (int i = 0; i < 10; total += a[i], i++) {}
  CHECK(total, 45);

  int at = 0, trips = 0;
#pragma acc data copy(at)
  {
#pragma acc serial present(at)
    at = 5;
#pragma acc parallel num_gangs(1) present(at) copy(trips)
    for (; at < 8; at++) trips++;
  }
  CHECK(trips, 3);
  CHECK(at, 8);
  return ok();
}
