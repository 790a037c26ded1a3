// Checks inner parallel loops under if, else, switch and continue, where a loop changes what the condition read.
#include "../expect.h"

int main(void) {
  int a[11][101], skipped[11] = {0};
  for (int r = 0; r < 11; r++)
    for (int c = 0; c < 101; c++) a[r][c] = r;
#pragma acc parallel loop gang worker num_gangs(2) num_workers(3) vector_length(64)
  for (int r = 0; r < 11; r++) {
    if (r % 5 == 4) {
      skipped[r]++;
      continue;
    }
    if (a[r][0] % 2) {
#pragma acc loop vector
      for (int c = 0; c < 101; c++) a[r][c] += 101;
    } else {
#pragma acc loop vector
      for (int c = 0; c < 101; c++) a[r][c] += 201;
    }
    switch (r % 3) {
      case 0: break;
      case 1:
#pragma acc loop vector
        for (int c = 0; c < 101; c++) a[r][c] += 1000;
        break;
      default: skipped[r] += 10;
    }
  }
  for (int r = 0; r < 11; r++) {
    CHECK(skipped[r], r % 5 == 4 ? 1 : 10 * (r % 3 == 2));
    CHECK_EACH(c, 101, a[r][c], r % 5 == 4 ? r : r + (r % 2 ? 101 : 201) + 1000 * (r % 3 == 1));
  }
  return ok();
}
