// Nothing says that the loop's iterations are independent, so the region runs in one thread.
int main(void) {
  int a[100];
#pragma acc kernels copyout(a) // error-here: one thread
  for (int i = 0; i < 100; i++) a[i] = 0;
  return a[99];
}
