// With -acc=norestructure a loop is scheduled as it is written.
// flags: -acc=norestructure -w
#include "../expect.h"

enum { N = 1000 };
static int totals[N];

int main(void) {
  int sum = 0;
#pragma acc kernels copyout(totals)
  for (int i = 0; i < N; i++) totals[i] = sum += i; // info: Loop carried dependence of sum
  CHECK_EACH(i, N, totals[i], i * (i + 1) / 2);
  return ok();
}
