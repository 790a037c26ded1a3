// The levels of a nest are the wrong way round.
int main(void) {
  int a[10][10];
#pragma acc parallel loop vector copyout(a)
  for (int i = 0; i < 10; i++) {
#pragma acc loop gang // error-here: gang
    for (int j = 0; j < 10; j++) a[i][j] = i + j;
  }
  return a[9][9];
}
