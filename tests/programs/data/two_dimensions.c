// Checks sections of whole rows of a fixed array and of a pointer to variable-length rows, and one row alone.
#include "../expect.h"

int main(void) {
  int fixed[11][13] = {{0}}, columns = opaque(13);
  int (*rows)[columns] = calloc(11, sizeof *rows);
#pragma acc parallel loop collapse(2) copy(fixed[2:7][0:13], rows[2:7][0:columns])
  for (int r = 2; r < 9; r++)
    for (int c = 0; c < columns; c++) fixed[r][c] = rows[r][c] = 100 * r + c;
#pragma acc parallel loop copy(fixed[10:1][3:5])
  for (int c = 3; c < 8; c++) fixed[10][c] = -1;
  for (int r = 0; r < 11; r++) {
    CHECK_EACH(c, 13, rows[r][c], r >= 2 && r < 9 ? 100 * r + c : 0);
    CHECK_EACH(c, 13, fixed[r][c], r == 10 && c >= 3 && c < 8 ? -1 : rows[r][c]);
  }
  free(rows);
  return ok();
}
