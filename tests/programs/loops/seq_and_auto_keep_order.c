// Checks that seq loops, and auto loops that carry a dependence, run in order outside and inside parallel loops.
#include "../expect.h"

enum { ROWS = 11, COLUMNS = 67 };

int main(void) {
  int a[ROWS][COLUMNS] = {{0}}, chain[301] = {1};
#pragma acc parallel loop seq num_gangs(1) copy(a)
  for (int r = 1; r < ROWS; r++) {
#pragma acc loop vector
    for (int c = 0; c < COLUMNS; c++) a[r][c] = a[r - 1][COLUMNS - 1 - c] + 1;
  }
#pragma acc parallel loop gang vector copy(a)
  for (int r = 0; r < ROWS; r++) {
#pragma acc loop seq
    for (int c = 1; c < COLUMNS; c++) a[r][c] += a[r][c - 1];
  }
#pragma acc parallel loop auto num_gangs(1) copy(chain)
  for (int i = 1; i < 301; i++) chain[i] = chain[i - 1] + 2;
  for (int r = 0; r < ROWS; r++) CHECK_EACH(c, COLUMNS, a[r][c], r * (c + 1));
  CHECK_EACH(i, 301, chain[i], 2 * i + 1);
  return ok();
}
