// Checks that a data region ends with the condition, pointer and bounds that it began with.
// targets: check gpu
#include <openacc.h>

#include "../expect.h"

int main(void) {
  int cells[101] = {0}, *p = cells, n = 101, offload = 1;
#pragma acc data copy(p[0:n]) if(offload)
  {
#pragma acc parallel loop
    for (int i = 0; i < n; i++) p[i] = i;
    n = 3, offload = 0, p = NULL;
  }
  CHECK_EACH(i, 101, cells[i], i);
  CHECK(acc_is_present(cells, sizeof cells), 0);
  return ok();
}
