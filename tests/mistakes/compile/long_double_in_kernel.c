// A kernel computes in a type that a GPU lacks.
int main(void) {
  double a[100];
#pragma acc parallel loop copyout(a)
  for (int i = 0; i < 100; i++) a[i] = 1 / (i + 0.1L); // error-here: long double
  return a[99] > 1;
}
