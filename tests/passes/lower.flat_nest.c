// Checks that a tight nest is one index space with no barrier, and that what it only reads goes through the
// read-only cache.
// ptx-not: barrier.sync
// ptx: ld.global.nc
static void add(int rows, int columns, const double *from, double *restrict to) {
#pragma acc parallel loop copyin(from[0:rows * columns]) copyout(to[0:rows * columns])
  for (int r = 0; r < rows; r++) // info: #pragma acc loop gang, vector(128)
#pragma acc loop
    for (int c = 0; c < columns; c++) // info: collapsed
      to[r * columns + c] = from[r * columns + c] + r;
}

int main(void) {
  static double from[13 * 71], to[13 * 71];
  for (int i = 0; i < 13 * 71; i++) from[i] = i;
  add(13, 71, from, to);
  return to[0];
}
