// Reduction variables that are not present, which a GPU may update in the host's own memory.
#include "../expect.h"

int main(void) {
  int n = opaque(100003), most = -1;
  long sum = 5;
  double half = 0.5;
  for (int round = 1; round <= 40; round++) {
#pragma acc parallel loop reduction(+:sum, half) reduction(max:most)
    for (int i = 0; i < n; i++) sum += i % 2, half += 0.5, most = most > i * round ? most : i * round;
    CHECK(sum, 5 + round * (n / 2));
    CHECK(half, 0.5 + round * 0.5 * n);
    CHECK(most, (n - 1) * round);
  }

  // Two kernels add to one variable, and a queued region follows.
  sum = 1;
#pragma acc kernels
  {
#pragma acc loop reduction(+:sum)
    for (int i = 0; i < n; i++) sum += 2;
#pragma acc loop reduction(+:sum)
    for (int i = 0; i < 3; i++) sum += i;
  }
#pragma acc parallel loop reduction(+:sum) async(2)
  for (int i = 0; i < n; i++) sum++;
#pragma acc wait(2)
  CHECK(sum, 4 + 3 * n);
  return ok();
}
