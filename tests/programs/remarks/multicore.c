// Checks the remarks for a loop on the CPU's cores.
// targets: multicore
#include "../expect.h"

int main(void) {
  int sum = 0;
#pragma acc parallel loop reduction(+:sum) // info: Generating Multicore code
  for (int i = 0; i < 101; i++) sum += i; // info: #pragma acc loop gang // info: Generating reduction(+:sum)
  CHECK(sum, 5050);
  return ok();
}
