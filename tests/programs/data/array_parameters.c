// Checks array parameters named with bounds, without bounds, and with extents that are other parameters.
#include "../expect.h"

enum { ROWS = 7, COLUMNS = 19 };

static void whole(double a[ROWS][COLUMNS]) {
#pragma acc parallel loop collapse(2) copy(a)
  for (int r = 0; r < ROWS; r++)
    for (int c = 0; c < COLUMNS; c++) a[r][c] += r;
}

static void sized(int rows, int columns, double a[rows][columns], const double weights[restrict]) {
#pragma acc parallel loop collapse(2) copy(a[0:rows][0:columns]) copyin(weights[0:columns])
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < columns; c++) a[r][c] += weights[c];
}

int main(void) {
  double a[ROWS][COLUMNS] = {{0}}, weights[COLUMNS];
  for (int c = 0; c < COLUMNS; c++) weights[c] = 100 * c;
  whole(a);
  sized(ROWS, COLUMNS, a, weights);
  for (int r = 0; r < ROWS; r++) CHECK_EACH(c, COLUMNS, a[r][c], r + 100 * c);
  return ok();
}
