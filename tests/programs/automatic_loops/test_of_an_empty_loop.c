// The test before a loop loads nothing that the loop would not: here a row with no trips has no entry in `where`.
#include "../expect.h"

int main(void) {
  int a[40] = {0}, starts[3] = {10, 20, 30}, *where = starts;
  int rows = opaque(5), n = opaque(3);
#pragma acc kernels copy(a) copyin(where[0:3])
  for (int j = 0; j < rows; j++) {
    a[9] = j;
    for (int i = j; i < n; i++) a[i] += a[where[j] + i] + 1; // info: Loop is parallelizable if
  }
  CHECK_EACH(i, 3, a[i], i + 1);
  return ok();
}
