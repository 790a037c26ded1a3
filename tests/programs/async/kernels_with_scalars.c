// Checks that all the parts of a queued kernels construct run in order, and its scalars are back after the wait.
#include "../expect.h"

int main(void) {
  int a[307], offset = 4, sum = 0;
#pragma acc enter data create(a) async(2)
#pragma acc kernels present(a) async(2)
  {
    offset *= 2;
#pragma acc loop independent
    for (int i = 0; i < 307; i++) a[i] = i + offset;
    offset = a[306];
#pragma acc loop independent reduction(+:sum)
    for (int i = 0; i < 307; i++) sum += offset - a[i];
  }
#pragma acc exit data copyout(a) async(2)
#pragma acc wait(2)
  CHECK(offset, 314);
  CHECK(sum, 307 * 306 / 2);
  CHECK_EACH(i, 307, a[i], i + 8);
  return ok();
}
