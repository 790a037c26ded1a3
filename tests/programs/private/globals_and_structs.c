// Checks private and firstprivate globals, statics, structs and pointers, on constructs and on inner loops.
#include "../expect.h"

struct Vector {
  double x, y;
};

int temporary = -1, offset = 100;
static struct Vector work = {-2, -3};

int main(void) {
  static int scale = 2;
  double out[7][53], *row = NULL;
#pragma acc parallel firstprivate(offset) private(row) copyout(out)
  {
    offset += 1;
    scale += 1;
#pragma acc loop gang
    for (int r = 0; r < 7; r++) {
      row = out[r];
#pragma acc loop vector private(temporary, work)
      for (int c = 0; c < 53; c++) {
        temporary = scale * c;
        work = (struct Vector){temporary, r};
        row[c] = work.x + work.y + offset;
      }
    }
  }
  for (int r = 0; r < 7; r++) CHECK_EACH(c, 53, out[r][c], 3 * c + r + 101);
  CHECK(temporary, -1);
  CHECK(offset, 100);
  CHECK(scale, 2);
  CHECK(work.x, -2);
  CHECK(row == NULL, 1);
  return ok();
}
