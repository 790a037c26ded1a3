// The collapse clause counts more loops than the nest has.
int main(void) {
  int a[10][10];
#pragma acc parallel loop collapse(3) copyout(a) // error-here: collapse
  for (int i = 0; i < 10; i++)
    for (int j = 0; j < 10; j++) a[i][j] = i + j;
  return a[9][9];
}
