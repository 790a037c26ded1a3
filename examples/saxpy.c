// y = a x + y, the smallest useful OpenACC program.
#include <stdio.h>
#include <stdlib.h>

static void saxpy(int n, float a, const float *x, float *y) {
#pragma acc parallel loop copyin(x[0:n]) copy(y[0:n])
  for (int i = 0; i < n; i++) y[i] = a * x[i] + y[i];
}

int main(void) {
  int n = 100000, wrong = 0;
  float *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y);
  if (!x || !y) return 1;
  for (int i = 0; i < n; i++) x[i] = i, y[i] = 1;

  saxpy(n, 2, x, y);

  for (int i = 0; i < n; i++) wrong += y[i] != 2 * i + 1;
  puts(wrong ? "wrong" : "ok");
  free(x), free(y);
  return wrong != 0;
}
