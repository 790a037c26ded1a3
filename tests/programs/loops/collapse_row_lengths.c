// Checks that a collapsed nest visits each point once, for rows shorter than a gang, as long, and longer.
#include <stdlib.h>

#include "../expect.h"

int main(void) {
  static const int lengths[] = {1, 3, 63, 127, 128, 129, 300};
  for (int which = 0; which < 7; which++)
    for (int rows = 1; rows < 12; rows += 5) {
      int columns = lengths[which], cells = 23 * rows * columns, *seen = calloc(cells, sizeof *seen);
#pragma acc parallel loop collapse(3) copy(seen[0:cells])
      for (int k = 0; k < 23; k++)
        for (int j = 0; j < rows; j++)
          for (int i = 0; i < columns; i++) seen[(k * rows + j) * columns + i] += 1 + (k * rows + j) * columns + i;
      CHECK_EACH(at, cells, seen[at], at + 1);
      free(seen);
    }
  return ok();
}
