// Inner reductions whose lanes take several iterations at once, on rows of every small length.
#include "../expect.h"

enum { ROWS = 300 };

int main(void) {
  static int start[ROWS + 1], value[ROWS * ROWS / 2], sums[ROWS], least[ROWS], shares[ROWS];
  for (int row = 0; row < ROWS; row++) start[row + 1] = start[row] + row;
  for (int at = 0; at < start[ROWS]; at++) value[at] = at * 7 % 31 + 1;

#pragma acc parallel loop
  for (int row = 0; row < ROWS; row++) {
    int sum = 0, low = 99, share = 0;
#pragma acc loop reduction(+:sum, share) reduction(min:low)
    for (int at = start[row]; at < start[row + 1]; at++) // info: 4 iterations at once in each lane
      sum += value[at], low = low < value[at] ? low : value[at], share++;
    sums[row] = sum, least[row] = low, shares[row] = share;
  }
  for (int row = 0; row < ROWS; row++) {
    int sum = 0, low = 99;
    for (int at = start[row]; at < start[row + 1]; at++) sum += value[at], low = low < value[at] ? low : value[at];
    CHECK(sums[row], sum);
    CHECK(least[row], low);
    CHECK(shares[row], row);
  }
  return ok();
}
