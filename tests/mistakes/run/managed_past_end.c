// A kernel writes one element past a managed block.
// flags: -gpu=managed
#include <stdlib.h>

int main(int count, char **words) {
  int n = 15 + count, *a = malloc(n * sizeof *a);
#pragma acc parallel loop
  for (int i = 0; i <= n; i++) a[i] = i; // error-here: 0 bytes past the end of a managed block
  return 0;
}
