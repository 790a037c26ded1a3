// Checks each comparison, on either side, and each way of writing a step, including ranges that are empty.
#include "../expect.h"

enum { N = 320 };

#define VISIT(...) \
  { \
    int got[N] = {0}, want[N] = {0}; \
    ACC(parallel loop copy(got)) \
    for (__VA_ARGS__) got[i + 20]++; \
    for (__VA_ARGS__) want[i + 20]++; \
    CHECK_EACH(k, N, got[k], want[k]); \
  }

static void visit(int low, int high, int step) {
  VISIT(int i = low; i < high; ++i)
  VISIT(int i = low; i <= high; i += step)
  VISIT(int i = low; high > i; i = i + step)
  VISIT(int i = low; high >= i; i = step + i)
  VISIT(int i = high; i > low; --i)
  VISIT(int i = high; i >= low; i -= step)
  VISIT(int i = high; low < i; i = i - 3)
  VISIT(int i = high; low <= i; i += -step)
  VISIT(int i = low + 1; i < high - step; i += 2 * step)
  if (low > high) return;
  VISIT(int i = low; i != high; i++)
  VISIT(int i = high; i != low; i--)
}

int main(void) {
  visit(opaque(-17), opaque(283), opaque(7));
  visit(-17, 284, 7);
  visit(-9, -2, 1);
  visit(3, 8, 50);
  visit(5, 5, 2);
  visit(6, 5, 2);
  visit(200, -3, 4);
  return ok();
}
