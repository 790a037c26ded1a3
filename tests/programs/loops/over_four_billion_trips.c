// Checks a loop, and a collapsed nest of two 32-bit counters, of more than 2^32 trips.
// targets: multicore gpu
#include "../expect.h"

int main(void) {
  long long trips = (1LL << 32) + 10, odd = 0, cells = 0;
  int side = 65537;
#pragma acc parallel loop reduction(+:odd)
  for (long long i = 0; i < trips; i++) odd += i & 1;
#pragma acc parallel loop collapse(2) reduction(+:cells)
  for (int y = 0; y < side; y++)
    for (int x = 0; x < side; x++) cells += y == side - 1 ? 2 : 1;
  CHECK(odd, trips / 2);
  CHECK(cells, (long long)side * side + side);
  return ok();
}
