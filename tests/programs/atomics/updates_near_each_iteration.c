// Updates that move along the array with the loop gain nothing from a table of its first elements.
// ptx-not: .shared
#include "../expect.h"

enum { N = 5000, REACH = 3 };

int main(void) {
  static int reach[N], got[N + REACH], wanted[N + REACH];
  for (int i = 0; i < N; i++) wanted[i + (reach[i] = i % REACH)]++;
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
#pragma acc atomic
    got[i + reach[i]]++;
  }
  CHECK_EACH(i, N + REACH, got[i], wanted[i]);
  puts("ok");
}
