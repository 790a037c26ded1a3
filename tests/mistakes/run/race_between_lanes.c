// The array is private to each gang, but its lanes all use it.
int main(void) {
  static double out[8][256];
  double pair[2];
#pragma acc parallel loop gang private(pair) copyout(out)
  for (int i = 0; i < 8; i++) {
    pair[0] = pair[1] = 0;
#pragma acc loop vector
    for (int j = 0; j < 256; j++) {
      pair[j % 2] = i + j; // error-here: a race: a kernel wrote pair[ // says: private(pair)
      out[i][j] = pair[0] + pair[1];
    }
  }
}
