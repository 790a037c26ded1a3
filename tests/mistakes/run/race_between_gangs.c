// Gangs don't wait for each other between two loops of one region.
int main(void) {
  static double a[4096], b[4096];
#pragma acc parallel copy(a) copyout(b)
  {
#pragma acc loop gang vector
    for (int i = 0; i < 4096; i++) a[i] = i + 1; // error-here: a race
#pragma acc loop gang vector
    for (int i = 0; i < 4096; i++) b[i] = a[4095 - i]; // error-here: a[
  }
}
