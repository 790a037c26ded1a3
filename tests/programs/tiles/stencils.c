// Stencils whose threads keep what neighbouring planes or rows share, with a reduction too. Each has enough tiles to use them.
// targets: check gpu
#include "../expect.h"

enum { PLANES = 52, ROWS = 63, COLUMNS = 259, ALL = PLANES * ROWS * COLUMNS };
static int in[ALL], out[ALL];

static void planes(int depth, int height, int width, const int *restrict u, int *restrict v) {
  int plane = height * width;
#pragma acc parallel loop collapse(3) present(u, v)
  for (int k = 1; k < depth - 1; k++) // info: to keep more loads in flight
    for (int j = 1; j < height - 1; j++)
      for (int i = 0; i < width; i++) {
        int at = (k * height + j) * width + i;
        v[at] = u[at - plane] + 2 * u[at] + 3 * u[at + plane] + u[at - width];
      }
}

static long rows(int height, int width, const int *restrict u) {
  long sum = 0;
#pragma acc parallel loop collapse(2) reduction(+ : sum) present(u)
  for (int j = 1; j < height; j++) // info: to keep more loads in flight
    for (int i = 0; i < width; i++) sum += u[j * width + i] * u[(j - 1) * width + i];
  return sum;
}

int main(void) {
  long got, want = 0;
  for (int i = 0; i < ALL; i++) in[i] = i % 1009;
#pragma acc data copyin(in) copy(out)
  {
    planes(opaque(PLANES), opaque(ROWS), opaque(COLUMNS), in, out);
    got = rows(opaque(PLANES * ROWS), opaque(COLUMNS), in);
  }
  for (int at = 0; at < ALL; at++) {
    int k = at / (ROWS * COLUMNS), j = at / COLUMNS % ROWS, is_inside = k > 0 && k < PLANES - 1 && j > 0 && j < ROWS - 1;
    CHECK(out[at], is_inside ? in[at - ROWS * COLUMNS] + 2 * in[at] + 3 * in[at + ROWS * COLUMNS] + in[at - COLUMNS] : 0);
    if (at >= COLUMNS) want += in[at] * in[at - COLUMNS];
  }
  CHECK(got, want);
  return ok();
}
