// Checks that a second counter of the for statement follows the loop, while one in the body counts its gang's share.
#include <openacc.h>

#include "../expect.h"

int main(void) {
  int out[102] = {0}, taken[3][101] = {{0}}, all = 0;
#pragma acc parallel loop gang copy(out)
  for (int i = 0, j = 0; i < 101; i++, j++) out[j + 1] = i;
  CHECK_EACH(i, 101, out[i + 1], i);
#pragma acc parallel num_gangs(3) copy(taken)
  {
    int next = 0;
#pragma acc loop gang
    for (int i = 0; i < 101; i++) taken[__pgi_gangidx()][next++] = 1;
  }
  for (int g = 0; g < 3; g++)
    for (int at = 0; at < 101 && taken[g][at]; at++) all++;
  CHECK(all, 101);
  return ok();
}
