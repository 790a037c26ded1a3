// Checks that reductions in flight on different queues keep apart, and that their copies back are queued too.
#include "../expect.h"

int main(void) {
  long first = 1, second = 2;
  double high = -1;
#pragma acc data copy(first, second)
  {
    for (int pass = 0; pass < 4; pass++) {
#pragma acc parallel loop reduction(+:first) async(1)
      for (int i = 0; i < 1009; i++) first += i;
#pragma acc parallel loop reduction(+:second) async(2)
      for (int i = 0; i < 701; i++) second += pass;
    }
#pragma acc parallel loop reduction(max:high) async(3)
    for (int i = 0; i < 523; i++) high = i > high ? i : high;
#pragma acc wait(1, 2, 3)
  }
  CHECK(first, 1 + 2 * 1009 * 1008);
  CHECK(second, 2 + 6 * 701);
  CHECK(high, 522);
  return ok();
}
