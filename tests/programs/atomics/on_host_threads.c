// Checks atomics that are in no region, from several threads, and `long double` on the targets that have it.
// targets: multicore host
// flags: -pthread
#include <pthread.h>

#include "../expect.h"

enum { THREADS = 3, N = 20000 };
static long double exact;
static double _Complex pair;
static short small;

static void *count(void *unused) {
  for (int i = 0; i < N; i++) {
    double _Complex seen;
#pragma acc atomic
    exact += 0.5L;
#pragma acc atomic capture
    seen = pair += 1 + 1.0i;
#pragma acc atomic
    small ^= __real__ seen == __imag__ seen ? 0 : 1;
  }
  return unused;
}

int main(void) {
  pthread_t threads[THREADS];
  for (int t = 0; t < THREADS; t++) pthread_create(&threads[t], 0, count, 0);
  for (int t = 0; t < THREADS; t++) pthread_join(threads[t], 0);
#pragma acc parallel loop copy(exact)
  for (int i = 0; i < N; i++) {
#pragma acc atomic
    exact--;
  }
  CHECK(exact, THREADS * N / 2 - N), CHECK(__imag__ pair, THREADS * N), CHECK(small, 0);
  return ok();
}
