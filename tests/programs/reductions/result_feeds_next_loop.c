// Checks that every lane sees a vector reduction's result, also when reductions follow each other in a serial loop.
#include "../expect.h"

enum { ROWS = 7, COLUMNS = 149 };

static void relax(int a[ROWS][COLUMNS], int offload) {
#pragma acc parallel loop gang num_gangs(3) vector_length(96) copy(a[0:ROWS]) if(offload)
  for (int r = 0; r < ROWS; r++) {
#pragma acc loop seq
    for (int pass = 0; pass < 3; pass++) {
      int high = -1, sum = pass;
#pragma acc loop vector reduction(max:high)
      for (int c = 0; c < COLUMNS; c++) high = a[r][c] > high ? a[r][c] : high;
#pragma acc loop vector reduction(+:sum)
      for (int c = 0; c < COLUMNS; c++) sum += high - a[r][c];
#pragma acc loop vector
      for (int c = 0; c < COLUMNS; c++) a[r][c] = (a[r][c] * 3 + sum) % 1009;
    }
  }
}

int main(void) {
  int got[ROWS][COLUMNS], want[ROWS][COLUMNS];
  for (int r = 0; r < ROWS; r++)
    for (int c = 0; c < COLUMNS; c++) want[r][c] = got[r][c] = (r * 131 + c * 17) % 997;
  relax(got, 1);
  for (int r = 0; r < ROWS; r++)
    for (int pass = 0; pass < 3; pass++) {
      int high = -1, sum = pass;
      for (int c = 0; c < COLUMNS; c++) high = want[r][c] > high ? want[r][c] : high;
      for (int c = 0; c < COLUMNS; c++) sum += high - want[r][c];
      for (int c = 0; c < COLUMNS; c++) want[r][c] = (want[r][c] * 3 + sum) % 1009;
    }
  for (int r = 0; r < ROWS; r++) CHECK_EACH(c, COLUMNS, got[r][c], want[r][c]);
  return ok();
}
