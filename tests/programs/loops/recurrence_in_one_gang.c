// Checks that a gang loop keeps a recurrence from one iteration to the next, also when collapsed, and after the loop.
#include "../expect.h"

int main(void) {
  int got[7][13], want[7][13], last = 0, state = 1;
#pragma acc parallel num_gangs(1) copyout(got, last)
  {
    int seed = 1;
#pragma acc loop gang collapse(2)
    for (int y = 0; y < 7; y++)
      for (int x = 0; x < 13; x++) got[y][x] = seed = seed * 5 % 101;
    last = seed;
  }
  for (int at = 0; at < 91; at++) want[at / 13][at % 13] = state = state * 5 % 101;
  CHECK_EACH(at, 91, got[at / 13][at % 13], want[at / 13][at % 13]);
  CHECK(last, state);
  return ok();
}
