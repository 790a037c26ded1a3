// Checks that code outside gang loops runs once in each gang, and a loop with no level takes one that is free.
#include "../expect.h"

int main(void) {
  int gangs = opaque(13), arrivals = 0, a[5][7][3][41] = {{{{0}}}}, b[211] = {0};
#pragma acc parallel num_gangs(gangs) vector_length(64) copy(arrivals)
  {
    int base = 5;
#pragma acc atomic
    arrivals++;
#pragma acc loop
    for (int i = 0; i < 211; i++) b[i] += base + i;
    base *= 2;
#pragma acc loop
    for (int i = 0; i < 5; i++) {
      int outer = base + i;
#pragma acc loop
      for (int j = 0; j < 7; j++) {
        int middle = outer * j;
#pragma acc loop
        for (int k = 0; k < 3; k++) {
          int inner = middle + k;
#pragma acc loop
          for (int l = 0; l < 41; l++) a[i][j][k][l] += inner + l;
        }
      }
    }
#pragma acc atomic
    arrivals += 100;
  }
  CHECK(arrivals, 101 * gangs);
  CHECK_EACH(i, 211, b[i], 5 + i);
  for (int i = 0; i < 5; i++)
    for (int j = 0; j < 7; j++)
      for (int k = 0; k < 3; k++) CHECK_EACH(l, 41, a[i][j][k][l], (10 + i) * j + k + l);
  return ok();
}
