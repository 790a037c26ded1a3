// A present clause names an array that was never put on the device.
// targets: check gpu
int main(void) {
  static int here[100], missing[100];
#pragma acc enter data copyin(here)
#pragma acc parallel loop present(here, missing) // error-here: missing
  for (int i = 0; i < 100; i++) here[i] = missing[i];
  return 0;
}
