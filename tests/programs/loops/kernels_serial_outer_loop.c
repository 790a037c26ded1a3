// Checks kernels with independent loops under a time loop and a conditional, and an unmarked loop with a dependence.
#include "../expect.h"

enum { N = 307 };

int main(void) {
  int a[N], b[N], chain[N] = {0}, steps = 0, n = 0, grid[7][41];
  for (int i = 0; i < N; i++) a[i] = i;
#pragma acc kernels copy(a) create(b)
  {
    for (int t = 0; t < 3; t++) {
#pragma acc loop independent
      for (int i = 0; i < N; i++) b[i] = a[(i + 100) % N];
#pragma acc loop independent
      for (int i = 0; i < N; i++) a[i] = b[i];
      steps++;
    }
    for (int i = 1; i < N; i++) chain[i] = chain[i - 1] + steps;
    n = chain[50];
    if (steps == 3) {
#pragma acc loop independent
      for (int i = 0; i < n; i++) a[i] += 1000;
    }
  }
#pragma acc kernels loop independent gang(3)
  for (int r = 0; r < 7; r++) {
#pragma acc loop independent vector(64)
    for (int c = 0; c < 41; c++) grid[r][c] = r * c;
  }
  CHECK(steps, 3);
  CHECK_EACH(i, N, chain[i], 3 * i);
  CHECK_EACH(i, N, a[i], (i + 300) % N + 1000 * (i < 150));
  for (int r = 0; r < 7; r++) CHECK_EACH(c, 41, grid[r][c], r * c);
  return ok();
}
