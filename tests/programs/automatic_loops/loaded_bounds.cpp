// A bound that the loop's own writes could change is tested, and read anew each time round if they do.
#include <algorithm>
#include <cstdlib>

#include "../expect.h"

struct Row {
  int before[4], n, after[4];

  void fill(int *to, int value) {
#pragma acc kernels copy(this[0:1], to[0:n])
    for (int i = 0; i < n; i++) to[i] = value; // info: Loop is parallelizable if
  }
};

static void raise(int n, int *x, const int *y) {
#pragma acc kernels // info: implicit copy(x[0:n])
  for (int i = 0; i < n; i++) x[i] = std::max(x[i], y[i]); // info: Loop is parallelizable if
}

static void add_up(int n, const int *x, int *sum) {
#pragma acc kernels
  for (int i = 0; i < n; i++) *sum += x[i]; // info: reduction(+:sum)
}

int main() {
  int x[9], y[9] = {1, 9, 1, 9, 1, 9, 1, 9, 1}, bits = 0, least = 50, odd = 0;
  Row row = {{}, 9, {}};
  row.fill(x, 5);
  raise(9, x, y);
  CHECK_EACH(i, 9, x[i], i % 2 ? 9 : 5);
  row.fill(row.before, 2);
  CHECK(row.n, 2);
  CHECK(row.after[0], 0);
  add_up(0, nullptr, nullptr);

#pragma acc kernels
  {
    for (int i = 0; i < 9; i++) bits = (bits != 0) | 2 * x[i]; // info: dependence of bits
    for (int i = 0; i < 9; i++) {                              // info: reduction(min:least)
      if (x[i] > 5) odd += y[i];
      else if (x[i] + y[i] < least) least = x[i] + y[i];
    }
    for (int i = 0; i < 9; i++) { // info: Loop is parallelizable
      int *pair = (int *)malloc(2 * sizeof(int));
      pair[0] = x[i], pair[1] = i;
      y[i] = pair[i % 2];
      free(pair);
    }
  }
  CHECK(bits, 11);
  CHECK(least + odd, 6 + 36);
  CHECK_EACH(i, 9, y[i], i % 2 ? i : 5);
  return ok();
}
