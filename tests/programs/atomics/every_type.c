// Checks atomic update, capture, read and write on every scalar type, on neighbouring cells that share a word.
#include "../expect.h"

#define TEST(T) \
  { \
    T sums[5] = {0}, products[3] = {1, 1, 1}, tickets[3] = {0}, cells[3] = {9, 9, 9}; \
    int taken[3 * 41] = {0}, torn = 0; \
    ACC(parallel loop gang vector num_gangs(3) vector_length(32) reduction(+:torn)) \
    for (int i = 0; i < 3 * 41; i++) { \
      T ticket, seen; \
      ACC(atomic) sums[1 + i % 3] += 2; \
      ACC(atomic) products[1] *= i % 30 ? 1 : 2; \
      ACC(atomic capture) ticket = tickets[i % 3]++; \
      taken[i % 3 * 41 + (int)ticket]++; \
      ACC(atomic write) cells[1] = (T)-3; \
      ACC(atomic read) seen = cells[1]; \
      torn += seen != (T)-3; \
    } \
    CHECK_EACH(k, 5, sums[k], k % 4 ? 82 : 0); \
    CHECK_EACH(k, 3, products[k], k == 1 ? 32 : 1); \
    CHECK_EACH(k, 3, cells[k], k == 1 ? (T)-3 : 9); \
    CHECK_EACH(k, 3 * 41, taken[k], 1); \
    CHECK(torn, 0); \
  }

int main(void) {
  TEST(signed char)
  TEST(unsigned char)
  TEST(short)
  TEST(unsigned short)
  TEST(int)
  TEST(unsigned)
  TEST(long long)
  TEST(unsigned long long)
  TEST(float)
  TEST(double)
  return ok();
}
