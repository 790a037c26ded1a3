// Checks private and firstprivate sections of heap arrays, with lower bounds other than zero.
#include "../expect.h"

int main(void) {
  int n = opaque(83), *work = calloc(n + 5, sizeof *work), *table = malloc((n + 9) * sizeof *table);
  int out[7][83], picks[71];
  for (int i = 0; i < n + 9; i++) table[i] = 2 * i;
#pragma acc parallel loop gang private(work[5:n]) firstprivate(table[9:n]) copyout(out)
  for (int g = 0; g < 7; g++) {
#pragma acc loop vector
    for (int i = 0; i < n; i++) work[5 + i] = table[9 + i] + g;
#pragma acc loop vector
    for (int i = 0; i < n; i++) out[g][i] = work[4 + n - i];
  }
#pragma acc parallel loop gang vector private(work[0:n]) copyout(picks)
  for (int t = 0; t < 71; t++) {
    for (int i = 0; i < n; i++) work[i] = t + i;
    picks[t] = work[t];
  }
  for (int g = 0; g < 7; g++) CHECK_EACH(i, n, out[g][i], 2 * (8 + n - i) + g);
  CHECK_EACH(t, 71, picks[t], 2 * t);
  CHECK_EACH(i, n + 5, work[i], 0);
  free(work);
  free(table);
  return ok();
}
