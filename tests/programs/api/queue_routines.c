// Checks the queue routines together with queued constructs, and that a bare async follows the default queue.
#include <openacc.h>

#include "../expect.h"

int main(void) {
  int a[307] = {0};
  acc_set_default_async(5);
  CHECK(acc_get_default_async(), 5);
  acc_copyin_async(a, sizeof a, 5);
#pragma acc parallel loop present(a) async
  for (int i = 0; i < 307; i++) a[i] += i;
  acc_wait_async(5, 6);
#pragma acc parallel loop present(a) async(6)
  for (int i = 0; i < 307; i++) a[i] *= 3;
  acc_update_self_async(a, sizeof a, 6);
  acc_wait(6);
  CHECK(!!acc_async_test(6), 1);
  CHECK_EACH(i, 307, a[i], 3 * i);
#pragma acc parallel loop present(a) async(6)
  for (int i = 0; i < 307; i++) a[i] += 1;
  acc_wait_all_async(7);
  acc_copyout_async(a, sizeof a, 7);
  acc_wait_all();
  CHECK(!!acc_async_test_all(), 1);
  CHECK_EACH(i, 307, a[i], 3 * i + 1);
  return ok();
}
