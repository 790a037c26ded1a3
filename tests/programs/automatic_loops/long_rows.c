// A row's lanes are chosen at launch, up to the whole gang, and wait for each other at any width.
#include <stdio.h>

enum { ROWS = 9, MOST = 700 };
static int a[ROWS][MOST];

int main(void) {
  for (int n = 1; n <= MOST; n += 1 + n / 3) {
#pragma acc parallel loop copy(a)
    for (int j = 0; j < ROWS; j++) {
      for (int i = 0; i < n; i++) a[j][i] = i + j; // info: vector(to suit its trip count)
      int sum = 0;
      for (int i = 0; i < n; i++) sum += a[j][n - 1 - i];
      a[j][0] = sum;
    }
    for (int j = 0; j < ROWS; j++)
      if (a[j][0] != n * (n - 1) / 2 + n * j) return printf("n %d, row %d: got %d\n", n, j, a[j][0]), 1;
  }
  puts("ok");
}
