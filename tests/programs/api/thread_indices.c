// Beyond the standard: the index routines stay within the launch shape, and every worker and lane gets work.
// targets: check gpu
#include <openacc.h>

#include "../expect.h"

int main(void) {
  int seen[3][2][64] = {{{0}}}, outside = 0;
#pragma acc parallel loop gang worker vector num_gangs(3) num_workers(2) vector_length(64) reduction(+:outside)
  for (int i = 0; i < 1009; i++) {
    unsigned gang = __pgi_gangidx(), worker = __pgi_workeridx(), lane = __pgi_vectoridx();
    if (gang < 3 && worker < 2 && lane < 64) seen[gang][worker][lane] = 1;
    else outside++;
  }
  CHECK(outside, 0);
  for (int g = 0; g < 3; g++)
    for (int w = 0; w < 2; w++) CHECK_EACH(v, 64, seen[g][w][v], 1);
  return ok();
}
