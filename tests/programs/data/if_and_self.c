// Checks which copy each directive touches when its if or self clause is false or true.
// targets: check gpu
// check: allow=stale
#include <openacc.h>

#include "../expect.h"

int main(void) {
  int a[53] = {0}, yes = opaque(256), no = opaque(0);
#pragma acc enter data copyin(a) if(no)
#pragma acc data copy(a) if(no)
  CHECK(acc_is_present(a, sizeof a), 0);
#pragma acc enter data copyin(a) if(yes)
#pragma acc parallel loop present(a) if(no)
  for (int i = 0; i < 53; i++) a[i] += 1;
#pragma acc parallel loop present(a) self
  for (int i = 0; i < 53; i++) a[i] += 2;
#pragma acc kernels present(a) self(yes)
  for (int i = 0; i < 53; i++) a[i] += 4;
#pragma acc parallel loop present(a) self(no)
  for (int i = 0; i < 53; i++) a[i] += 100;
#pragma acc serial loop present(a) if(yes)
  for (int i = 0; i < 53; i++) a[i] += 200;
#pragma acc update self(a) if(no)
#pragma acc exit data copyout(a) if(no)
  CHECK_EACH(i, 53, a[i], 7);
#pragma acc exit data copyout(a) if(a[0] == 7)
  CHECK_EACH(i, 53, a[i], 300);
  return ok();
}
