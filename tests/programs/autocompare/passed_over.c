// Correct regions whose results one thread need not match.
// targets: check gpu // flags: -gpu=autocompare
#include <openacc.h>

#include "../expect.h"

enum { N = 500 };

int main(void) {
  int slots[N], gang[N], next = 0, gangs = 0;
  union { float real; int bits; } sum = {0};
  for (int round = 0; round < 2; round++) {
    next = 0;
#pragma acc parallel loop copy(next)
    for (int i = 0; i < N; i++) {
      int slot;
#pragma acc atomic capture
      slot = next++;
      slots[slot] = i;
    }
#pragma acc parallel num_gangs(5) reduction(+:gangs)
    gangs++;
#pragma acc parallel loop gang
    for (int i = 0; i < N; i++) gang[i] = __pgi_gangidx();
#pragma acc parallel loop copy(sum)
    for (int i = 0; i < N; i++)
#pragma acc atomic
      sum.real += 1.0f / (i + 1);
  }
  CHECK(next, N);
  CHECK(gangs, 10);
  CHECK(slots[0] != slots[1], 1);
  CHECK(gang[0], 0);
  CHECK_NEAR(sum.real, 13.5856, 1e-4);
  return ok();
}
