// The bound of a collapsed loop depends on the loop around it.
int main(void) {
  int a[10][10] = {{0}};
#pragma acc parallel loop collapse(2) copy(a)
  for (int i = 0; i < 10; i++)
    for (int j = 0; j < i; j++) a[i][j] = 1; // error-here: collapse
  return a[9][0];
}
