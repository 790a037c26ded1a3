// Copying unset data is harmless, but computing with the copy is not.
int main(void) {
  static float old[200], now[200];
#pragma acc data create(old, now)
  {
#pragma acc parallel loop
    for (int i = 0; i < 200; i++) old[i] = now[i]; // error-here: such copy
#pragma acc parallel loop
    for (int i = 0; i < 200; i++) now[i] = old[i] + 1; // error-here: a copy of data which nothing has written
  }
}
