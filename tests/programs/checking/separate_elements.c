// Each side may use the elements that the other leaves alone, down to single bytes.
// targets: check gpu
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  int steps;
  char *cells;
} Board;

int main(void) {
  Board board = {0, calloc(1001, 1)};
  char *cells = board.cells;
  int sum = 0;
#pragma acc data copy(board, board.cells[0:1001])
  for (board.steps = 0; board.steps < 3; board.steps++) {
#pragma acc parallel loop
    for (int i = 1; i < 1001; i += 2) board.cells[i] += 1;
    for (int i = 0; i < 1001; i += 2) sum += ++cells[i];
    // The device's pointer stays attached to what it was.
    board.cells = board.steps < 2 ? NULL : cells;
  }
  if (sum == 501 * 6 && cells[1] == 3) puts("ok");
  free(cells);
}
