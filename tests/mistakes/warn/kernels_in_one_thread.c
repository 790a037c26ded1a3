// The region's only loop carries a dependence.
int main(void) {
  int a[100] = {1};
#pragma acc kernels copy(a) // error-here: one thread
  for (int i = 1; i < 100; i++) a[i] = a[i - 1];
  return a[99];
}
