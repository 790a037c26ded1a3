// A region assigns a record that holds a pointer, as a block. The host's pointer follows.
#include <utility>

#include "../expect.h"

struct View { int *data; long size; };
struct Grid { View old, fresh; };

int main() {
  int a[100] = {}, b[100] = {};
  Grid grid = {{a, 100}, {b, 100}};
#pragma acc data copy(a, b)
  for (int step = 0; step < 3; step++) {
#pragma acc serial
    {
      for (int i = 0; i < 100; i++) grid.fresh.data[i] = grid.old.data[i] + 1;
      std::swap(grid.old, grid.fresh);
    }
  }
  CHECK_EACH(i, 100, 10 * a[i] + b[i], 23);
  CHECK(grid.old.data == b && grid.fresh.data == a, true);
  return ok();
}
