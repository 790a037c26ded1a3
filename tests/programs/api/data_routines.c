// Checks that the data routines share the present table and the dynamic count with the directives.
// targets: check gpu
// check: allow=stale
#include <openacc.h>

#include "../expect.h"

int main(void) {
  int a[101] = {0}, b[101] = {0};
  int *device = acc_copyin(a, sizeof a);
  acc_create(b, sizeof b);
  CHECK(device != a && acc_deviceptr(a + 7) == device + 7 && acc_hostptr(device + 7) == a + 7, 1);
  CHECK(!!acc_is_present(a + 100, sizeof *a), 1);
  a[3] = a[4] = 50;
  acc_update_device(a + 3, sizeof *a);
#pragma acc parallel loop present(a, b)
  for (int i = 0; i < 101; i++) b[i] = a[i] += i;
  acc_update_self(b + 2, 3 * sizeof *b);
  CHECK_EACH(i, 101, b[i], i == 3 ? 53 : i == 2 || i == 4 ? i : 0);
#pragma acc enter data copyin(a, b)
  acc_copyout(a, sizeof a);
  CHECK(a[100], 0);
#pragma acc exit data copyout(a)
  CHECK(a[100], 100);
  acc_delete_finalize(b, sizeof b);
  CHECK(acc_is_present(b, sizeof b), 0);
  CHECK(acc_deviceptr(a) == NULL, 1);
  return ok();
}
