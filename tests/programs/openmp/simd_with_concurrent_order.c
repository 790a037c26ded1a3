// An inner `simd order(concurrent)` loop gets the lanes on its own word, though its subscripts come from memory.
// flags: -mp=gpu
#include <stdio.h>

enum { ROWS = 4, N = 1000 };
static int a[ROWS][N], places[N];

int main(void) {
  for (int i = 0; i < N; i++) places[i] = i * 7 % N;
#pragma omp target teams distribute parallel for map(from:a) map(to:places)
  for (int row = 0; row < ROWS; row++) { // info: vector
#pragma omp simd order(concurrent)
    for (int i = 0; i < N; i++) a[row][places[i]] = row + i; // info: collapsed with the loop around it
  }
  for (int i = 0; i < N; i++)
    if (a[3][places[i]] != 3 + i) return printf("%d at %d\n", a[3][places[i]], i), 1;
  puts("ok");
}
