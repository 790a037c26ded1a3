// Checks default(none) with clauses on the construct or around it, and default(present) with unlisted scalars.
#include "../expect.h"

// A reduction variable is as if in `copy`, under any default.
static void reduced_array_need_not_be_present(void) {
  int counts[2] = {0, 0};
#pragma acc parallel loop default(present) reduction(+:counts)
  for (int i = 0; i < 10; i++) counts[i % 2]++;
  CHECK_EACH(i, 2, counts[i], 5);
}

int main(void) {
  int a[101], b[101], n = 101, scale = 3, sum = 0, i;
#pragma acc data copyout(a)
  {
#pragma acc parallel loop default(none) firstprivate(n, scale) copyout(b) reduction(+:sum)
    for (i = 0; i < n; i++) {
      int local = scale * i;
      a[i] = b[i] = local;
      sum += local;
    }
  }
  CHECK(sum, 15150);
#pragma acc enter data copyin(a, b)
#pragma acc parallel loop default(present)
  for (i = 0; i < n; i++) a[i] += scale * b[i];
#pragma acc kernels loop independent default(present)
  for (i = 0; i < n; i++) a[i] += scale;
#pragma acc exit data copyout(a) delete(b)
  CHECK_EACH(k, n, a[k], 12 * k + 3);
  reduced_array_need_not_be_present();
  return ok();
}
