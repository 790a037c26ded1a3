// A loop is asked to be both serial and parallel.
int main(void) {
  int a[100];
#pragma acc parallel loop gang seq copyout(a) // error-here: seq
  for (int i = 0; i < 100; i++) a[i] = i;
  return a[99];
}
