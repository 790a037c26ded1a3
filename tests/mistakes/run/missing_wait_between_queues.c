// The second kernel needs what the first computes, but is on another queue.
int main(void) {
  static double a[1000], b[1000];
#pragma acc data create(a) copyout(b)
  {
#pragma acc parallel loop async(1)
    for (int i = 0; i < 1000; i++) a[i] = i; // error-here: a kernel on queue 1 may still be writing
#pragma acc parallel loop async(2)
    for (int i = 0; i < 1000; i++) b[i] = 2 * a[i]; // error-here: a kernel on queue 2 read a[ // says: `wait(1)`
#pragma acc wait
  }
}
