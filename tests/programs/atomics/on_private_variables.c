// A GPU's atomic instructions can't reach a thread's stack, and a callee can't tell where its argument is.
// ptx: isspacep.local
#include "../expect.h"

enum { N = 100 };

static void count_leaves(int *count, double *weight, int depth) {
  if (depth > 0) return count_leaves(count, weight, depth - 1), count_leaves(count, weight, depth - 1);
#pragma acc atomic
  ++*count;
#pragma acc atomic
  *weight *= 2;
}

int main(void) {
  int counts[N], all = 0, depth = opaque(2);
  double weights[N];
#pragma acc parallel loop gang vector copy(all) copyout(counts, weights)
  for (int i = 0; i < N; i++) {
    int own = 0;
    double weight = 1;
    count_leaves(i % 2 ? &own : &all, &weight, depth);
    double factors[4] = {1, 1, 1, 1};
#pragma acc atomic
    factors[i % 4] *= weight;
    counts[i] = own, weights[i] = factors[0] * factors[1] * factors[2] * factors[3];
  }
  CHECK(all, N / 2 * 4);
  CHECK_EACH(i, N, counts[i], i % 2 * 4);
  CHECK_EACH(i, N, weights[i], 16);
  return ok();
}
