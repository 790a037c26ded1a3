// Checks a two-dimensional section of separately allocated rows, whose host pointers must survive the copy back.
#include "../expect.h"

int main(void) {
  int rows = 7, columns = 41, **a = malloc(rows * sizeof *a), *kept[7];
  for (int r = 0; r < rows; r++) kept[r] = a[r] = calloc(columns + r, sizeof **a);
#pragma acc parallel loop collapse(2) copy(a[0:rows][0:columns])
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < columns; c++) a[r][c] += 100 * r + c;
  for (int r = 0; r < rows; r++) {
    CHECK(a[r] == kept[r], 1);
    CHECK_EACH(c, columns, a[r][c], 100 * r + c);
    free(a[r]);
  }
  free(a);
  return ok();
}
