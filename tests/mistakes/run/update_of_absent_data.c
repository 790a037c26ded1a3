// An update comes after the data has left the device.
// targets: check gpu
int main(void) {
  static int levels[100];
#pragma acc parallel loop copyout(levels)
  for (int i = 0; i < 100; i++) levels[i] = i;
#pragma acc update self(levels) // error-here: levels
  return 0;
}
