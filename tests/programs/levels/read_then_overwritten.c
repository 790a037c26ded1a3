// Checks that a value read between levels is the old one in every lane, though a later loop or store overwrites it.
#include "../expect.h"

int main(void) {
  int a[5][131], ticket[5] = {0};
  for (int r = 0; r < 5; r++)
    for (int c = 0; c < 131; c++) a[r][c] = 10 * r + c + 1;
#pragma acc parallel loop gang num_gangs(2) vector_length(96)
  for (int r = 0; r < 5; r++) {
    int first = a[r][0], last = a[r][95];
#pragma acc loop vector
    for (int c = 0; c < 131; c++) a[r][c] += 1000 * first + last;
    int old = ticket[r];
    ticket[r] = old + 7;
#pragma acc loop vector
    for (int c = 0; c < 131; c++) a[r][c] += old + ticket[r];
    ticket[r] = -1;
  }
  for (int r = 0; r < 5; r++) CHECK_EACH(c, 131, a[r][c], 10 * r + c + 1 + 1000 * (10 * r + 1) + 10 * r + 96 + 7);
  CHECK_EACH(r, 5, ticket[r], -1);
  return ok();
}
