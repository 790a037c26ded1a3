// Checks the implicit rules: aggregates are copied, scalars are firstprivate unless a visible clause maps them.
#include "../expect.h"

struct Box {
  int cells[53], count;
  unsigned low : 3, high : 9;
};

static const int primes[] = {2, 3, 5, 7};
double global[53];

int main(void) {
  struct Box box = {.count = 53, .low = 5, .high = 300};
  int local[53], unmapped = 1, mapped = 1;
#pragma acc parallel loop
  for (int i = 0; i < box.count; i++) {
    local[i] = primes[i % 4];
    global[i] = box.low + box.high;
    box.cells[i] = i;
  }
#pragma acc data copy(mapped)
  {
#pragma acc serial
    unmapped = mapped = 9;
  }
  CHECK_EACH(i, 53, local[i], primes[i % 4]);
  CHECK_EACH(i, 53, global[i], 305);
  CHECK_EACH(i, 53, box.cells[i], i);
  CHECK(unmapped, 1);
  CHECK(mapped, 9);
  return ok();
}
