// Checks narrow, unsigned and 64-bit counters, near the ends of their ranges and over more than half of them.
#include <limits.h>
#include <stddef.h>

#include "../expect.h"

#define VISIT(...) \
  { \
    unsigned long long sum = 0, want_sum = 0; \
    int trips = 0, want_trips = 0; \
    ACC(parallel loop reduction(+:sum, trips)) \
    for (__VA_ARGS__) sum += i, trips++; \
    for (__VA_ARGS__) want_sum += i, want_trips++; \
    CHECK(trips, want_trips); \
    CHECK(sum, want_sum); \
  }

int main(void) {
  int n = opaque(201);
  VISIT(char i = 'a'; i <= 'z'; i++)
  VISIT(signed char i = -60; i < 60; i += 7)
  VISIT(unsigned char i = 3; i < n; i++)
  VISIT(unsigned char i = 255; i > 4; i -= 5)
  VISIT(short i = -n; i < n; i++)
  VISIT(short i = 16000; i > -16000; i -= 257)
  VISIT(unsigned short i = 32700; i < 32700 + n; i++)
  VISIT(int i = INT_MAX - n; i < INT_MAX; i++)
  VISIT(int i = INT_MIN + n; i > INT_MIN; i--)
  VISIT(unsigned i = INT_MAX - 100u; i < INT_MAX + 100u; i++)
  VISIT(unsigned i = UINT_MAX - n; i < UINT_MAX; i++)
  VISIT(unsigned i = 0; i < 4000000000u; i += 40000001u)
  VISIT(size_t i = n; i > 0; i--)
  VISIT(size_t i = 0; i < (size_t)n; i += 2)
  VISIT(long i = -(1L << 40); i < 1L << 40; i += (1L << 33) + 1)
  VISIT(unsigned long i = ULONG_MAX - n; i < ULONG_MAX; i++)
  VISIT(long i = -5; i < n; i++)
  VISIT(int i = -5; i < (long)n; i++)
  return ok();
}
