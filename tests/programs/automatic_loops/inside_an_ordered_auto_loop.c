// Gangs can't wait for each other, so they don't share the loops inside a `loop auto` that must keep its order.
#include "../expect.h"

enum { N = 700, STEPS = 5 };

static void steps(void) {
  static int a[N + 1], b[N + 1];
  a[N] = b[N] = 1;
#pragma acc parallel loop auto copy(a, b)
  for (int step = 0; step < STEPS; step++) {
#pragma acc loop auto
    for (int i = 0; i < N; i++) b[i] = a[N - 1 - i] + i;
#pragma acc loop
    for (int i = 0; i < N; i++) a[i] = b[N - 1 - i] + 1;
  }
  CHECK_EACH(i, N, a[i], STEPS * (N - i));
}

static void private_array(void) {
  int own[N], last[STEPS + 1] = {0};
#pragma acc parallel loop auto private(own) copy(last)
  for (int step = 1; step <= STEPS; step++) {
    int sum = last[step - 1];
#pragma acc loop auto
    for (int i = 0; i < N; i++) own[i] = step;
#pragma acc loop auto reduction(+:sum)
    for (int i = 0; i < N; i++) sum += own[N - 1 - i];
    last[step] = sum;
  }
  CHECK(last[STEPS], N * STEPS * (STEPS + 1) / 2);
}

int main(void) {
  steps();
  private_array();
  return ok();
}
