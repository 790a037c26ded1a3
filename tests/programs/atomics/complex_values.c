// Checks every kind of atomic on complex values, which take a lock, also where only their parts are aligned.
#include <complex.h>

#include "../expect.h"

enum { N = 120 };

#define TEST(T, R) \
  { \
    struct { R pad; T sum, turn, ticket, cell, third; } s = {0, 0, 1, 0, 1 + I, 81}; \
    int taken[N] = {0}, torn = 0; \
    ACC(parallel loop gang vector num_gangs(3) vector_length(32) reduction(+:torn)) \
    for (int i = 0; i < N; i++) { \
      T ticket, seen, quarter = I; \
      ACC(atomic) s.sum += 1 + 2 * I; \
      ACC(atomic) s.sum--; \
      ACC(atomic) s.sum = s.sum * 1; \
      ACC(atomic) s.turn = (i ? quarter : 2) * s.turn; \
      ACC(atomic) s.third /= (T)(i % 40 ? 1 : 3); \
      ACC(atomic capture) { ticket = s.ticket; s.ticket += 1 - I; } \
      taken[(int)__real__ ticket] += __real__ ticket == -__imag__ ticket; \
      ACC(atomic write) s.cell = i + i * I; \
      ACC(atomic read) seen = s.cell; \
      torn += __real__ seen != __imag__ seen; \
    } \
    CHECK(creal(s.sum), 0), CHECK(cimag(s.sum), 2 * N); \
    CHECK(creal(s.turn), 0), CHECK(cimag(s.turn), -2); \
    CHECK(creal(s.third), 3), CHECK(cimag(s.third), 0); \
    CHECK_EACH(k, N, taken[k], 1); \
    CHECK(torn, 0); \
  }

double complex total;

static void between_levels(void) {
  double complex last[4];
#pragma acc parallel loop gang num_workers(2) copy(total)
  for (int g = 0; g < 4; g++) {
#pragma acc loop worker
    for (int w = 0; w < 5; w++) {
#pragma acc atomic
      total = 1 - (-total);
#pragma acc loop vector
      for (int v = 0; v < 7; v++) {
#pragma acc atomic
        total -= I;
      }
    }
#pragma acc atomic capture
    last[g] = total += 100;
  }
  CHECK(creal(total), 420), CHECK(cimag(total), -140);
  CHECK_EACH(g, 4, creal(last[g]) >= 105, 1);
}

int main(void) {
  TEST(float complex, float)
  TEST(double complex, double)
  between_levels();
  return ok();
}
