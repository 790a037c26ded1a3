// Checks that counters declared outside the construct, even globally, and scalar temporaries need no private clause.
#include "../expect.h"

enum { ROWS = 13, COLUMNS = 71 };

int row, column;

int main(void) {
  int a[ROWS][COLUMNS], i, j, k, t;
#pragma acc parallel loop gang copyout(a)
  for (row = 0; row < ROWS; row++) {
#pragma acc loop vector
    for (column = 0; column < COLUMNS; column++) a[row][column] = 100 * row + column;
  }
#pragma acc parallel loop gang copy(a)
  for (i = 0; i < ROWS; i++) {
#pragma acc loop vector
    for (j = 0; j < COLUMNS; j++) {
      t = 0;
      for (k = 0; k <= j % 5; k++) t += a[i][j];
      a[i][j] = t;
    }
  }
#pragma acc parallel loop collapse(2) copy(a)
  for (j = 0; j < ROWS; j++)
    for (i = 0; i < COLUMNS; i++) {
      t = a[j][i];
      a[j][i] = t + 1;
    }
  for (i = 0; i < ROWS; i++) CHECK_EACH(c, COLUMNS, a[i][c], (100 * i + c) * (c % 5 + 1) + 1);
  return ok();
}
