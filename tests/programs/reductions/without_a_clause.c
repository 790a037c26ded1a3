// Beyond the standard: a scalar that a parallel loop only accumulates into is reduced, also under a false `if`.
#include <math.h>

#include "../expect.h"

int main(void) {
  for (int offload = 0; offload < 2; offload++) {
    double largest = 0;
    long total = 5, in_kernels = 0;
#pragma acc parallel loop if(offload)
    for (int j = 0; j < 53; j++) // info: Generating implicit reduction(max:largest)
#pragma acc loop
      for (int i = 0; i < 211; i++) {
        largest = fmax(largest, (i * j) % 1009);
        total += i;
      }
#pragma acc kernels loop independent if(offload)
    for (int i = 0; i < 999; i++)
      if (i % 3) in_kernels++;
    CHECK(largest, 1008);
    CHECK(total, 5 + 53 * (211 * 210 / 2));
    CHECK(in_kernels, 666);
  }
  return ok();
}
