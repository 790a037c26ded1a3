// Managed data is present and has no copy. Other data keeps its rules, and may point into it.
// flags: -gpu=managed
// targets: check gpu
// check: allow=stale
#include "../expect.h"
#include <openacc.h>

enum { N = 100 };

struct holder {
  int *values;
};

int main(void) {
  int *a = calloc(N, sizeof *a), fixed[N] = {0};
  CHECK(acc_is_present(a, N * sizeof *a), 1);
  CHECK(acc_is_present(fixed, sizeof fixed), 0);
  CHECK(acc_deviceptr(a + 1) == a + 1 && acc_hostptr(a) == a && acc_copyin(a, 8) == a, 1);
  acc_delete_finalize(a, 8);
  acc_update_self(a, 8);
  CHECK(acc_is_present(a, 8), 1);

#pragma acc data copyin(a[0:N], fixed)
  {
    a[0] = fixed[0] = 7;
#pragma acc parallel loop default(present)
    for (int i = 0; i < N; i++) a[i] += fixed[i] + 1, fixed[i] = 9;
  }
  CHECK_EACH(i, N, a[i], i ? 1 : 8);
  CHECK(fixed[1], 0);

#pragma acc parallel loop create(zero : a[1:N - 1]) async(1)
  for (int i = 1; i < N; i++) a[i] += i;
#pragma acc update self(a[0:N]) async(1)
#pragma acc wait(1)
#pragma acc exit data copyout(a[0:N])
  CHECK_EACH(i, N, a[i], i ? 1 + i : 8);

  int *seen = NULL;
#pragma acc host_data use_device(a)
  seen = a;
  CHECK(seen == a, 1);
  acc_memcpy_from_device(fixed, seen, sizeof fixed);
  CHECK(fixed[5], 6);

  struct holder holder = {NULL};
#pragma acc enter data copyin(holder)
  holder.values = a;
#pragma acc enter data attach(holder.values)
  struct holder copy;
  acc_memcpy_from_device(&copy, acc_deviceptr(&holder), sizeof copy);
  CHECK(copy.values == a, 1);
  holder.values = calloc(N, sizeof *a);
#pragma acc parallel loop present(holder, a)
  for (int i = 0; i < N; i++) holder.values[i] = a[i];
#pragma acc exit data detach(holder.values) delete(holder)
  CHECK_EACH(i, N, holder.values[i], a[i]);

  // A copy that the program asks for by name is used.
  int *device = acc_malloc(N * sizeof *a);
  acc_map_data(a, device, N * sizeof *a);
#pragma acc parallel loop present(a[0:N])
  for (int i = 0; i < N; i++) a[i] = -1;
  CHECK(a[0], 8);
#pragma acc update self(a[0:N])
  CHECK(a[0], -1);
  acc_unmap_data(a);
  acc_free(device);
  return ok();
}
