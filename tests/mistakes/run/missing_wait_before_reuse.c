// The host refills a buffer that a queued update may not have read yet.
int main(void) {
  static double buffer[100];
#pragma acc data create(buffer)
  for (int step = 0; step < 2; step++) {
    for (int i = 0; i < 100; i++) buffer[i] = step + i; // error-here: a missing wait: the host wrote buffer[0]
#pragma acc update device(buffer) async(1) // error-here: may still be reading
  }
}
