// No level is left for the inner loop, so one thread runs it. Another compiler might share it out.
int main(void) {
  static double sums[300][4];
#pragma acc parallel loop gang vector copy(sums)
  for (int i = 0; i < 300; i++) {
    sums[i][0] = i;
#pragma acc loop
    for (int j = 1; j < 4; j++) sums[i][j] = sums[i][j - 1] + 1; // error-here: a race: a kernel read sums[
  }
}
