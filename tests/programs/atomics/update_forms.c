// Checks every operator and statement form of atomic update, with all iterations hitting the same cells.
#include "../expect.h"

#define UPDATES(ATOMIC, x) \
  ATOMIC x[0]++; \
  ATOMIC --x[1]; \
  ATOMIC x[2] += i; \
  ATOMIC x[3] -= i + 1; \
  ATOMIC x[4] *= i % 50 ? 1 : 3; \
  ATOMIC x[5] /= i % 50 ? 1 : 2; \
  ATOMIC x[6] &= ~(1 << i % 9); \
  ATOMIC x[7] |= 1 << i % 29; \
  ATOMIC x[8] ^= i * 77; \
  ATOMIC x[9] <<= i % 50 == 0; \
  ATOMIC x[10] >>= i % 50 == 0; \
  ATOMIC x[11] = x[11] + 2 * i; \
  ATOMIC x[12] = i + x[12]; \
  ATOMIC x[13] = 7 - x[13]; \
  ATOMIC x[14] = x[14] - (i - 3); \
  ATOMIC x[15] += 1.5; \
  ATOMIC ++x[16 + i % 3];

int main(void) {
  int got[19], want[19];
  for (int k = 0; k < 19; k++) got[k] = want[k] = k == 5 || k == 10 ? -100000 : 100000;
#pragma acc parallel loop copy(got)
  for (int i = 0; i < 307; i++) { UPDATES(ACC(atomic update), got) }
  for (int i = 0; i < 307; i++) { UPDATES(, want) }
  CHECK_EACH(k, 19, got[k], want[k]);
  return ok();
}
