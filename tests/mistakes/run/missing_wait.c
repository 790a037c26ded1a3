// The host reads the result of a queued update before waiting for the queue.
#include <stdio.h>

int main(void) {
  static double flux[1000];
#pragma acc data create(flux)
  {
#pragma acc parallel loop async(1)
    for (int i = 0; i < 1000; i++) flux[i] = i;
#pragma acc update self(flux) async(1)
    printf("%g\n", flux[999]); // error-here: the host read flux[999] // says: `wait(1)`
#pragma acc wait(1)
  }
}
