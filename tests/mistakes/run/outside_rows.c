int main(void) {
  static double grid[6][4][5], out[5];
#pragma acc parallel loop copyin(grid[0:5]) copyout(out)
  for (int i = 0; i < 5; i++) out[i] = 2 * grid[i + 1][2][3]; // error-here: a kernel read grid[5][2][3]
}
