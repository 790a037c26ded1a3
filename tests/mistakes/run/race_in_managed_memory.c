// flags: -gpu=managed
#include <stdlib.h>

int main(void) {
  int *chain = calloc(1000, sizeof *chain);
#pragma acc parallel loop
  for (int i = 0; i < 999; i++) chain[i] = chain[i + 1] + 1; // error-here: a race // says: chain[
}
