// Checks that each gang contributes once to a construct's reduction, however many workers and lanes it has.
#include "../expect.h"

int main(void) {
  for (int gangs = 1; gangs < 40; gangs += 6) {
    int count = 100, sum = 7;
#pragma acc parallel num_gangs(gangs) num_workers(3) vector_length(64) reduction(+:count, sum)
    {
      count += 1;
#pragma acc loop worker vector reduction(+:sum)
      for (int i = 0; i < 211; i++) sum += i;
      count += 2;
    }
    CHECK(count, 100 + 3 * gangs);
    CHECK(sum, 7 + gangs * (211 * 210 / 2));
  }
  return ok();
}
