// Pinned allocations still have separate copies, also over inferred ranges.
// flags: -gpu=pinned
// targets: check gpu
// check: allow=stale
#include "../expect.h"
#include <openacc.h>

int main(void) {
  int n = opaque(1 << 20), *a = calloc(n, sizeof *a);
  CHECK(acc_is_present(a, 4), 0);
#pragma acc data copyin(a[0:n])
  {
#pragma acc parallel loop
    for (int i = 0; i < n; i++) a[i] = i;
    CHECK(a[5], 0);
#pragma acc update self(a[0:n]) async
#pragma acc wait
  }
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] += 1;
  CHECK_EACH(i, n, a[i], i + 1);
  free(a);
  return ok();
}
