// Checks one variable reduced by two loops of a construct, by a seq loop, and through a callee; and a global one.
#include "../expect.h"

static long total = 1000;

__attribute__((noinline)) static void add(long *to, int value) { *to += value; }

int main(void) {
  long sum = 3;
#pragma acc parallel reduction(+:sum)
  {
#pragma acc loop gang vector reduction(+:sum)
    for (int i = 0; i < 301; i++) sum += i;
#pragma acc loop gang vector reduction(+:sum)
    for (int i = 0; i < 77; i++) sum -= 2;
  }
  CHECK(sum, 3 + 45150 - 154);

  sum = 0;
#pragma acc parallel loop gang vector reduction(+:sum, total)
  for (int i = 0; i < 301; i++) {
    int inner = 1;
#pragma acc loop seq reduction(+:inner)
    for (int j = 0; j < 4; j++) inner += j;
    add(&sum, inner);
    if (i % 2) continue;
    total++;
  }
  CHECK(sum, 301 * 7);
  CHECK(total, 1151);
  return ok();
}
