// Checks that kernels follow pointers swapped inside a data region, and pointers into the middle of mapped data.
#include "../expect.h"

int main(void) {
  int n = 211, *first = malloc(n * sizeof(int)), *second = malloc(n * sizeof(int)), *from = first, *to = second;
  for (int i = 0; i < n; i++) first[i] = i;
#pragma acc data copy(from[0:n]) copyout(to[0:n])
  {
    for (int step = 0; step < 5; step++) {
#pragma acc parallel loop
      for (int i = 0; i < n; i++) to[i] = from[(i + 1) % n];
      int *old = from;
      from = to, to = old;
    }
    int *middle = from + 100;
#pragma acc parallel loop
    for (int i = -3; i < 4; i++) middle[i] += 1000;
  }
  CHECK_EACH(i, n, first[i], (i + 4) % n);
  CHECK_EACH(i, n, second[i], (i + 5) % n + 1000 * (abs(i - 100) < 4));
  free(first);
  free(second);
  return ok();
}
