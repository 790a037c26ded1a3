// Checks tiles of one, two and three dimensions with levels, steps, a downward loop, stars and a reduction.
#include "../expect.h"

int main(void) {
  static int a[5][19][37];
  int ny = opaque(19), nx = opaque(37), count = 0;
#pragma acc data copy(a)
  {
#pragma acc parallel loop tile(8, 3, 2) reduction(+:count)
    for (int z = 0; z < 5; z++)
      for (int y = 0; y < ny; y++)
        for (int x = 0; x < nx; x++) a[z][y][x] += 1, count++;
#pragma acc parallel loop gang vector tile(*, 5)
    for (int y = ny - 1; y >= 2; y--)
      for (int x = 1; x < nx; x += 2) a[1][y][x] += 10;
#pragma acc parallel loop gang worker tile(7)
    for (int x = 0; x < nx; x++) a[2][3][x] += 100;
#pragma acc parallel loop gang
    for (int z = 0; z < 5; z++) {
#pragma acc loop vector tile(4, 4)
      for (int y = 0; y < ny; y++)
        for (int x = 0; x < nx; x++) a[z][y][x] += 1000;
    }
  }
  CHECK(count, 5 * 19 * 37);
  for (int z = 0; z < 5; z++)
    for (int y = 0; y < ny; y++)
      CHECK_EACH(x, nx, a[z][y][x], 1001 + 10 * (z == 1 && y >= 2 && x % 2) + 100 * (z == 2 && y == 3));
  return ok();
}
