// Checks that each device has its own present table, its own memory and its own copy of a declared global.
// targets: check
#include <openacc.h>

#include "../expect.h"

static int offset;
#pragma acc declare create(offset)

#pragma acc routine seq
static int shifted(int i) { return i + offset; }

int main(void) {
  acc_device_t type = acc_get_device_type();
  int count = acc_get_num_devices(type), a[101];
  CHECK(count > 1, 1);
  for (int d = 0; d < count; d++) {
    acc_set_device_num(d, type);
    CHECK(acc_is_present(a, sizeof a), 0);
    offset = 1000 * d;
#pragma acc update device(offset)
#pragma acc enter data create(a)
  }
  for (int d = 0; d < count; d++) {
    acc_set_device_num(d, type);
#pragma acc parallel loop present(a) async(1)
    for (int i = 0; i < 101; i++) a[i] = shifted(i);
  }
  for (int d = 0; d < count; d++) {
    acc_set_device_num(d, type);
    CHECK(acc_get_device_num(type), d);
#pragma acc exit data copyout(a) wait(1)
    CHECK_EACH(i, 101, a[i], i + 1000 * d);
  }
  return ok();
}
