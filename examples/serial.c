// Heat spreads from one edge of a plate. docs/tutorial.md takes this program to the GPU.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 64;
  double (*heat)[n] = calloc(n, sizeof *heat), (*next)[n] = calloc(n, sizeof *next), change = 0;
  for (int j = 0; j < n; j++) heat[0][j] = 100;

  for (int sweep = 0; sweep < 100; sweep++) {
    change = 0;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        next[i][j] = (heat[i - 1][j] + heat[i + 1][j] + heat[i][j - 1] + heat[i][j + 1]) / 4;
        change = fmax(change, fabs(next[i][j] - heat[i][j]));
      }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) heat[i][j] = next[i][j];
  }
  printf("change %.4f, heat %.4f\n", change, heat[5][n / 2]);
}
