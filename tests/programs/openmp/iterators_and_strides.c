// An iterator maps the rows of a table, and a strided `update` leaves the elements between alone.
// flags: -mp=gpu
// targets: check gpu
// check: allow=stale
#include "../expect.h"

int main(void) {
  int *rows[4], grid[6][8] = {0};
  for (int i = 0; i < 4; i++) rows[i] = calloc(10, sizeof(int));
#pragma omp target teams distribute parallel for collapse(2) map(to:rows) map(iterator(k = 0:4), tofrom:rows[k][0:10])
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 10; j++) rows[i][j] += 10 * i + j;
  CHECK_EACH(i, 40, rows[i / 10][i % 10], i);

#pragma omp target data map(to:grid)
  {
#pragma omp target teams loop collapse(2)
    for (int i = 0; i < 6; i++)
      for (int j = 0; j < 8; j++) grid[i][j] = 1;
#pragma omp target update from(grid[0:3:2][1:2:4])
  }
  CHECK_EACH(i, 48, grid[i / 8][i % 8], i / 8 % 2 == 0 && i % 4 == 1);
  return ok();
}
