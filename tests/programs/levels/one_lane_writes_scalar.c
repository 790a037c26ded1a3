// Checks that a gang's or worker's scalar, written by one iteration of an inner loop, is seen afterwards by all.
#include "../expect.h"

int main(void) {
  int a[5][3][101], rows[5];
#pragma acc parallel loop gang num_gangs(2) num_workers(2) vector_length(64) copyout(a, rows)
  for (int g = 0; g < 5; g++) {
    int row = -1;
#pragma acc loop worker
    for (int w = 0; w < 3; w++) {
      int found = -1;
#pragma acc loop vector
      for (int v = 0; v < 101; v++)
        if (v == 23 * g + 17 * w) found = v;
#pragma acc loop vector
      for (int v = 0; v < 101; v++) a[g][w][v] = found;
      if (w == g) row = 10 * w;
    }
    rows[g] = row;
  }
  CHECK_EACH(g, 5, rows[g], g < 3 ? 10 * g : -1);
  for (int g = 0; g < 5; g++)
    for (int w = 0; w < 3; w++) CHECK_EACH(v, 101, a[g][w][v], 23 * g + 17 * w < 101 ? 23 * g + 17 * w : -1);
  return ok();
}
