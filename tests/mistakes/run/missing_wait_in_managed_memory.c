// flags: -gpu=managed
#include <stdlib.h>

int main(void) {
  int *a = malloc(1000 * sizeof *a);
#pragma acc parallel loop async
  for (int i = 0; i < 1000; i++) a[i] = i; // error-here: a kernel on the default queue
  return a[999] != 999; // error-here: a missing wait: the host read a
}
