// A parallel loop's counter is multiplied, so its trips can't be shared out.
int main(void) {
  int a[100] = {0};
#pragma acc parallel loop copy(a)
  for (int i = 1; i < 100; i *= 2) a[i] = 1; // error-here: loop
  return a[64];
}
