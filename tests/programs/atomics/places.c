// Checks atomics on a gang-private array, a lane's local, a member, in a callee, and in host code.
#include "../expect.h"

struct Totals {
  char tag;
  double weight;
};

#pragma acc routine seq
__attribute__((noinline)) static void bump(int *cell) {
#pragma acc atomic
  *cell += 1;
}

int main(void) {
  struct Totals totals = {1, 0};
  int bins[7] = {0};
#pragma acc parallel loop gang vector_length(64) copy(totals, bins)
  for (int g = 0; g < 5; g++) {
    int local[7] = {0};
#pragma acc loop vector
    for (int i = 0; i < 7 * 23; i++) {
      int own = 0;
      bump(&own);
      bump(&local[i % 7]);
#pragma acc atomic
      totals.weight += 0.5 * own;
    }
#pragma acc loop vector
    for (int b = 0; b < 7; b++) {
#pragma acc atomic
      bins[b] += local[b];
    }
  }
  bump(&bins[0]);
  CHECK_EACH(b, 7, bins[b], 5 * 23 + (b == 0));
  CHECK(totals.weight, 0.5 * 5 * 7 * 23);
  return ok();
}
