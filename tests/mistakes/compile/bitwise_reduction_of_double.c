// A bitwise reduction names a floating-point variable.
int main(void) {
  double mask = 1;
#pragma acc parallel loop reduction(&:mask) // error-here: mask
  for (int i = 0; i < 100; i++) mask = (int)mask & i;
  return (int)mask;
}
