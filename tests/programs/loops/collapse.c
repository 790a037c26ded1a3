// Checks collapse over mixed directions, steps and counter types, with empty extents, and on an inner loop.
#include "../expect.h"

static void visit(int nx, int ny, int nz) {
  int a[7][11][13] = {{{0}}};
#pragma acc parallel loop collapse(3) copy(a)
  for (long x = nx - 1; x >= 0; x--) {
    for (short y = 1; y < ny; y += 3) {
      for (int z = 0; z <= nz - 1; z++) {
        if (z == 4) continue;
        a[x][y][z] += 1;
      }
    }
  }
#pragma acc parallel loop gang copy(a)
  for (int x = 0; x < nx; x++) {
#pragma acc loop vector collapse(2)
    for (int y = 0; y < ny; y++)
      for (int z = 0; z < nz; z++) a[x][y][z] += 10;
  }
#pragma acc parallel loop gang collapse(2) copy(a)
  for (int x = 0; x < nx; x++)
    for (int y = 0; y < ny; y++) {
#pragma acc loop vector
      for (int z = y; z < nz; z++) a[x][y][z] += 100;
    }
  for (int x = 0; x < 7; x++)
    for (int y = 0; y < 11; y++)
      CHECK_EACH(z, 13, a[x][y][z], x < nx && y < ny && z < nz ? (y % 3 == 1 && z != 4) + 10 + 100 * (z >= y) : 0);
}

int main(void) {
  visit(opaque(7), opaque(11), opaque(13));
  visit(1, 2, 1);
  visit(0, 11, 13);
  visit(7, 11, 0);
  visit(7, -2, -3);
  return ok();
}
