// The kernel is not on the queue that brings its input.
int main(void) {
  static double in[1000], out[1000];
#pragma acc enter data copyin(in) async(1) // error-here: a copy to the device on queue 1
#pragma acc parallel loop present(in) copyout(out)
  for (int i = 0; i < 1000; i++) out[i] = 2 * in[i]; // error-here: a missing wait: a kernel read in[
}
