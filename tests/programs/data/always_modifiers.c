// The always modifiers of OpenACC 3.4 move data that is already present, or that stays present.
// targets: check gpu
// check: allow=stale
#include "../expect.h"

enum { n = 100 };

static void fill(int *a, int value) {
  for (int i = 0; i < n; i++) a[i] = value;
}

int main(void) {
  int a[n], scalar = 1;
  fill(a, 1);
#pragma acc enter data copyin(a, scalar)

  fill(a, 2);
#pragma acc parallel loop copy(alwaysin: a)
  for (int i = 0; i < n; i++) a[i] += 10;
  CHECK_EACH(i, n, a[i], 2);
#pragma acc parallel loop copy(alwaysout: a)
  for (int i = 0; i < n; i++) a[i] += 10;
  CHECK_EACH(i, n, a[i], 22);

  fill(a, 3);
  scalar = 5;
#pragma acc data copy(always: a[10:20], scalar)
#pragma acc serial
  {
    for (int i = 0; i < n; i++) a[i] += scalar;
    scalar = 6;
  }
  CHECK_EACH(i, n, a[i], i >= 10 && i < 30 ? 8 : 3);
  CHECK(scalar, 6);

  // On a clause of one direction, `always` is only for that one.
  fill(a, 4);
#pragma acc enter data copyin(always: a)
#pragma acc kernels copyin(always, readonly: scalar) copyout(always: a)
  for (int i = 0; i < n; i++) a[i] += scalar;
  CHECK_EACH(i, n, a[i], 10);
  fill(a, 0);
#pragma acc exit data copyout(alwaysout: a)
  CHECK_EACH(i, n, a[i], 10);
  fill(a, 0);
#pragma acc exit data copyout(a) delete(scalar)
  CHECK_EACH(i, n, a[i], 10);
  return ok();
}
