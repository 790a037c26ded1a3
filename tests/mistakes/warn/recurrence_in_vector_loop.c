// A vector loop carries a scalar from one iteration to the next.
int main(void) {
  int a[10][100];
#pragma acc parallel loop gang copyout(a)
  for (int g = 0; g < 10; g++) {
    int seed = g;
#pragma acc loop vector // error-here: seed
    for (int i = 0; i < 100; i++) a[g][i] = seed = seed * 5 % 11;
  }
  return a[0][99];
}
