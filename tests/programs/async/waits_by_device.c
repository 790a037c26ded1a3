// `devnum` picks the device whose queues are waited for, and `device_type` the clauses that hold for the current one.
#include <openacc.h>

#include "../expect.h"

enum { n = 100 };
static int a[n];

static void start(int queue, int value) {
#pragma acc parallel loop copyout(a) async(queue)
  for (int i = 0; i < n; i++) a[i] = value;
}

static void on_another_device(void) {
  acc_device_t type = acc_get_device_type();
  int other = acc_get_num_devices(type) - 1, sum = 0;
  for (int form = 1; form <= 6; form++) {
#pragma acc set device_num(other)
    start(3, form);
#pragma acc set device_num(0)
    if (form == 1) {
#pragma acc wait(devnum: other: queues: 2, 3)
    } else if (form == 2) {
#pragma acc wait(devnum: other: 3) async(1)
#pragma acc wait(1)
    } else if (form == 3) {
      acc_wait_device_async(3, 1, other);
      acc_wait(1);
    } else if (form == 4) {
#pragma acc enter data create(sum) wait(devnum: other: 3)
#pragma acc exit data delete(sum)
    } else if (form == 5) {
#pragma acc serial copy(sum) wait(7) wait(devnum: other: queues: 3)
      sum++;
    } else {
      acc_wait_all_device_async(1, other);
      acc_wait(1);
    }
    CHECK_EACH(i, n, a[i], form);
  }
}

static void by_device_type(void) {
  int b[n];
#pragma acc parallel loop copyout(b) async(1) device_type(radeon) async(2) device_type(NVIDIA) async(3)
  for (int i = 0; i < n; i++) b[i] = i;
#pragma acc wait(3)
  CHECK_EACH(i, n, b[i], i);

  start(4, 40);
#pragma acc data copy(b) wait(5) device_type(host) wait(6) device_type(*) wait(4)
  {
    CHECK_EACH(i, n, a[i], 40);
#pragma acc parallel loop
    for (int i = 0; i < n; i++) b[i] = 7;
    // No group is for this device, so the update is synchronous.
#pragma acc update self(b) device_type(radeon) async(9)
    CHECK_EACH(i, n, b[i], 7);
  }
}

static void on_the_local_thread(void) {
  int seen = 0;
  start(2, 20);
#pragma acc serial self wait(2) copy(seen)
  seen = a[0];
  CHECK(seen, 20);
}

static void default_queue(void) {
  int first = acc_get_default_async();
  CHECK(first >= 0, 1);
#pragma acc set default_async(6)
#pragma acc set default_async(acc_async_noval)
  CHECK(acc_get_default_async(), 6);
  acc_set_default_async(first);
  start(acc_async_noval, 60);
#pragma acc wait(first)
  CHECK_EACH(i, n, a[i], 60);
  acc_set_default_async(acc_async_sync);
  start(acc_async_noval, 61);
  CHECK_EACH(i, n, a[i], 61);
#pragma acc set default_async(acc_async_default)
  CHECK(acc_get_default_async(), first);
}

int main(void) {
  on_another_device();
  by_device_type();
  on_the_local_thread();
  default_queue();
  return ok();
}
