// A kernel reads a managed block that has been freed, after another of its size was allocated.
// flags: -gpu=managed
#include <stdlib.h>

int main(void) {
  int **rows = malloc(2 * sizeof *rows);
  rows[0] = calloc(10, sizeof(int));
  free(*(int *volatile *)rows);
  rows[1] = calloc(10, sizeof(int));
#pragma acc parallel loop
  for (int i = 0; i < 10; i++) rows[1][i] = rows[0][i]; // error-here: managed memory that has been freed
  return 0;
}
