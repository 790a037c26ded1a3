// Checks variable-length arrays that are private to a gang, private to a lane, and firstprivate.
#include "../expect.h"

static void run(int n) {
  int work[n], table[n], out[5][n], picks[71];
  for (int i = 0; i < n; i++) table[i] = 3 * i, work[i] = -1;
#pragma acc parallel loop gang private(work) firstprivate(table) copyout(out)
  for (int g = 0; g < 5; g++) {
#pragma acc loop vector
    for (int i = 0; i < n; i++) work[i] = table[i] + g;
#pragma acc loop vector
    for (int i = 0; i < n; i++) out[g][i] = work[n - 1 - i];
  }
#pragma acc parallel loop gang vector private(work) copyout(picks)
  for (int t = 0; t < 71; t++) {
    for (int i = 0; i < n; i++) work[i] = t * i;
    picks[t] = work[t % n];
  }
  for (int g = 0; g < 5; g++) CHECK_EACH(i, n, out[g][i], 3 * (n - 1 - i) + g);
  CHECK_EACH(t, 71, picks[t], t * (t % n));
  CHECK_EACH(i, n, work[i], -1);
}

int main(void) {
  run(opaque(3));
  run(opaque(157));
  return ok();
}
