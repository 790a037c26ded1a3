// An array has no data clause under default(none).
int main(void) {
  int a[100], weights[100] = {0};
#pragma acc parallel loop default(none) copyout(a)
  for (int i = 0; i < 100; i++) a[i] = weights[i]; // error-here: weights
  return a[99];
}
