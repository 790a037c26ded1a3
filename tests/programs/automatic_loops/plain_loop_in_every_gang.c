// A loop with no directive is run whole by each gang that reaches it, however its iterations are shared within the gang.
#include <stdio.h>

enum { N = 300, GANGS = 5 };

int main(void) {
  int hits[N] = {0}, lost = 7;
#pragma acc parallel num_gangs(GANGS) copy(hits)
  for (int i = 0; i < N; i++) { // info: Loop is parallelizable
#pragma acc atomic update
    hits[i]++;
    lost += i;
  }
  for (int i = 0; i < N; i++)
    if (hits[i] != GANGS || lost != 7) return printf("%d: got %d and %d\n", i, hits[i], lost), 1;
  puts("ok");
}
