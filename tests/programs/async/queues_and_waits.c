// Checks the default queue, a queue from an expression, acc_async_sync, and each form of wait.
#include <openacc.h>

#include "../expect.h"

int main(void) {
  int a[307] = {0}, b[307] = {0}, queue = opaque(3);
#pragma acc data copy(a, b)
  {
#pragma acc parallel loop async
    for (int i = 0; i < 307; i++) a[i] += i;
#pragma acc kernels loop independent async(acc_async_noval)
    for (int i = 0; i < 307; i++) a[i] *= 2;
#pragma acc serial loop async(queue + 1)
    for (int i = 0; i < 307; i++) b[i] += 5;
#pragma acc parallel loop wait async(queue)
    for (int i = 0; i < 307; i++) b[i] += a[306 - i];
#pragma acc update self(b) wait(queue)
    CHECK_EACH(i, 307, b[i], 5 + 2 * (306 - i));
#pragma acc parallel loop async(0)
    for (int i = 0; i < 307; i++) a[i] += 1;
#pragma acc wait async(queue)
#pragma acc parallel loop async(queue)
    for (int i = 0; i < 307; i++) a[i] *= 3;
#pragma acc wait
#pragma acc parallel loop async(acc_async_sync)
    for (int i = 0; i < 307; i++) a[i] += 7;
  }
  CHECK_EACH(i, 307, a[i], 3 * (2 * i + 1) + 7);
  return ok();
}
