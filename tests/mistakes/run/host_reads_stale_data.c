// The device changed the array, and the host reads it without an update.
#include <stdio.h>

int main(void) {
  static double heat[1000];
#pragma acc data copy(heat)
  {
#pragma acc parallel loop
    for (int i = 0; i < 1000; i++) heat[i] = i;
    printf("%g\n", heat[999]); // error-here: the host read heat[999] // says: `update self(heat)`
  }
}
