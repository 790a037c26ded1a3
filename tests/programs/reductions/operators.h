// Every reduction operator on every scalar type. The including file defines TEST(name, T, KIND), which puts the
// macros of one KIND (INTEGER or REAL) at the level that it tests. The results are exact in any order.
#include <stdbool.h>

#include "../expect.h"

enum { TRIPS = 203 };

// No variable starts at its operator's identity, and `below` and `above` expose a wrong identity.
#define REAL_DECLARE(T) \
  T sum = 5, product = 3, high = 1, low = 9, below = (T)-100, above = 120, all = 1, not_all = 1, any = 0, none = 0
#define REAL_CLAUSES \
  reduction(+:sum) reduction(*:product) reduction(max:high, below) reduction(min:low, above) \
  reduction(&&:all, not_all) reduction(||:any, none)
#define REAL_STEP(T, i) \
  T mixed = (T)(i * 7 % 101 - 50), negative = (T)(-3 - i % 50), positive = (T)(60 + i % 50); \
  sum += (T)(i % 7 == 0); \
  product *= (T)(i % 67 == 1 ? 2 : 1); \
  high = mixed > high ? mixed : high; \
  low = mixed < low ? mixed : low; \
  if (negative > below) below = negative; \
  if (positive < above) above = positive; \
  all = all && positive; \
  not_all = not_all && i != TRIPS - 1; \
  any = any || i == 130; \
  none = none || i < 0
#define REAL_STORE(out) \
  out[0] = sum, out[1] = product, out[2] = high, out[3] = low, out[4] = below, out[5] = above, out[6] = all, \
  out[7] = not_all, out[8] = any, out[9] = none

// `wide` and the bit patterns reach the type's top byte.
#define INTEGER_DECLARE(T) REAL_DECLARE(T), wide = 1, both = (T)~2, either = 2, odd = 6
#define INTEGER_CLAUSES REAL_CLAUSES reduction(+:wide) reduction(&:both) reduction(|:either) reduction(^:odd)
#define INTEGER_STEP(T, i) \
  REAL_STEP(T, i); \
  unsigned long long bit = i % 5 == 0 ? 1ULL << (i / 5 * 4 % (8 * sizeof(T)) + 3) : 0; \
  wide += (T)(i % 7 == 0 ? 1ULL << (8 * sizeof(T) - 8) : 0); \
  both &= (T)~bit; \
  either |= (T)bit; \
  odd ^= (T)(i % 3 ? 0 : i * 0x9e3779b97f4a7c15ULL)
#define INTEGER_STORE(out) REAL_STORE(out), out[10] = wide, out[11] = both, out[12] = either, out[13] = odd

enum { REAL_RESULTS = 10, INTEGER_RESULTS = 14 };

#define CHECK_AGAINST_SERIAL(T, KIND, got) \
  { \
    T want[KIND##_RESULTS]; \
    KIND##_DECLARE(T); \
    for (int i = 0; i < TRIPS; i++) { KIND##_STEP(T, i); } \
    KIND##_STORE(want); \
    CHECK_EACH(k, KIND##_RESULTS, got[k], want[k]); \
  }

#define TYPES(X) \
  X(of_bool, bool, INTEGER) \
  X(of_char, signed char, INTEGER) \
  X(of_unsigned_char, unsigned char, INTEGER) \
  X(of_short, short, INTEGER) \
  X(of_unsigned_short, unsigned short, INTEGER) \
  X(of_int, int, INTEGER) \
  X(of_unsigned, unsigned, INTEGER) \
  X(of_long, long long, INTEGER) \
  X(of_unsigned_long, unsigned long long, INTEGER) \
  X(of_float, float, REAL) \
  X(of_double, double, REAL)
#define CALL(name, T, KIND) name();

TYPES(TEST)

int main(void) {
  TYPES(CALL)
  return ok();
}
