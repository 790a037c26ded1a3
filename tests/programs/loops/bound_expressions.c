// Checks bounds that are a double, a member, a call, a global, a conditional, or an element of a mapped array.
#include "../expect.h"

struct Range {
  int low, high;
};

static int limit = 91;

__attribute__((noinline)) static int twice(int n) { return 2 * n; }

#define COUNT(want, ...) \
  { \
    int trips = 0; \
    ACC(parallel loop reduction(+:trips) copyin(pointer[0:1])) \
    for (__VA_ARGS__) trips++; \
    CHECK(trips, want); \
  }

int main(void) {
  struct Range range = {3, 140}, other = {-4, 9}, *pointer = &other;
  int n = opaque(37), starts[] = {0, 13, 150};
  double edge = n + 0.5;
  COUNT(1000, int i = 0; i < 1e3; i++)
  COUNT(38, int i = 0; i < edge; i++)
  COUNT(38, int i = 0; i <= edge; i++)
  COUNT(38, int i = 0; i > -edge; i--)
  COUNT(137, int i = range.low; i < range.high; i++)
  COUNT(13, int i = pointer->low; i < pointer->high; i++)
  COUNT(74, int i = 0; i < twice(n); i++)
  COUNT(91, int i = 0; i < limit; i++)
  COUNT(37, int i = 0; i < (n < limit ? n : limit); i++)
  COUNT(137, int i = starts[1]; i < starts[2]; i++)
  return ok();
}
