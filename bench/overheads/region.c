// A synchronous region of one tiny kernel. The host reads the clock after each, so it must wait for each.
#include "../bench.h"

enum { N = 256, REGIONS = 2000 };

static void step(double *a) {
  for (int region = 0; region < REGIONS; region++) {
#pragma acc parallel loop present(a[0 : N])
    for (int i = 0; i < N; i++) a[i] += 1;
    now_ms();
  }
}

int main(void) {
  double *a = noisy(N, 1), ms;
#pragma acc data copy(a[0 : N])
  MEASURE(ms, step(a));
  report("region", ms, checksum(a, N));
}
