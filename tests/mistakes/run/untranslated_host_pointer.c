// A struct is copied, but not the array that its member points to.
#include <stdlib.h>

struct Grid {
  int *cells;
};

int main(void) {
  struct Grid grid = {calloc(100, sizeof(int))};
#pragma acc parallel loop copyin(grid) // error-here: host
  for (int i = 0; i < 100; i++) grid.cells[i] = i;
  return 0;
}
