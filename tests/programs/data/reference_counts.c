// Checks that data comes back only when both counts reach zero, and that finalize clears only the dynamic one.
// targets: check gpu
// check: allow=stale
#include <openacc.h>

#include "../expect.h"

static int a[53];

static void add(int value) {
#pragma acc parallel loop present(a)
  for (int i = 0; i < 53; i++) a[i] += value;
}

int main(void) {
#pragma acc enter data copyin(a)
#pragma acc enter data copyin(a[5:7])
  add(1);
#pragma acc exit data copyout(a)
  CHECK(a[0], 0);
#pragma acc exit data copyout(a)
  CHECK(a[0], 1);
#pragma acc data copy(a)
  {
#pragma acc enter data create(a)
#pragma acc enter data create(a)
    add(10);
#pragma acc exit data copyout(a) finalize
#pragma acc exit data delete(a)
    CHECK(a[0], 1);
    add(100);
  }
  CHECK(a[52], 111);
#pragma acc data copy(a)
  {
#pragma acc enter data create(a)
    add(1000);
  }
  CHECK(a[52], 111);
#pragma acc exit data copyout(a)
  CHECK(a[52], 1111);
  CHECK(acc_is_present(a, sizeof a), 0);
  return ok();
}
