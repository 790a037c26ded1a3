// A kernel with few arguments works out its own trip count, as more of them would cost each launch more than they save.
// ptx: gpu_param_3
// ptx-not: gpu_param_6
#include "../expect.h"

static void add(int n, int step, double *a) {
#pragma acc parallel loop copy(a[0:n])
  for (int i = 0; i < n; i++) a[i] += step % 5;
}

int main(int argc, char **argv) {
  double a[300] = {0};
  add(299 + argc, 6 + argc, a);
  CHECK_EACH(i, 300, a[i], 2);
  return ok();
}
