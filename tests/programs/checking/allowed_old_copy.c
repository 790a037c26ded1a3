// The host keeps the first state on purpose.
// targets: check gpu
// check: allow=stale:state
#include <stdio.h>

int main(void) {
  double state[10] = {1};
#pragma acc parallel loop copyin(state)
  for (int i = 0; i < 10; i++) state[i] += 5;
  if (state[0] == 1) puts("ok");
}
