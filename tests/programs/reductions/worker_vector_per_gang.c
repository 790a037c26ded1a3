// Checks a per-row sum carried through a worker loop of uneven trips and the vector loop in it.
#include "../expect.h"

int main(void) {
  long got[9];
#pragma acc parallel loop gang num_gangs(4) num_workers(3) vector_length(64) copyout(got)
  for (int g = 0; g < 9; g++) {
    long sum = 1000 * g;
#pragma acc loop worker reduction(+:sum)
    for (int w = 0; w < g; w++) {
      sum += 100;
#pragma acc loop vector reduction(+:sum)
      for (int v = 0; v < 23 * w; v++) sum += 2;
      sum += 1;
    }
    got[g] = sum;
  }
  CHECK_EACH(g, 9, got[g], 1101 * g + 23 * g * (g - 1));
  return ok();
}
