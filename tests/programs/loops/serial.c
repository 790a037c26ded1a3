// Checks that serial runs its code once and in order, whatever levels its loops name, with firstprivate scalars.
#include "../expect.h"

int main(void) {
  int a[101], runs = 0, scale = 3, sum = 5;
#pragma acc serial copyout(a) copy(runs)
  {
    runs++;
    scale++;
#pragma acc loop gang vector
    for (int i = 0; i < 101; i++) a[i] = scale;
    for (int i = 1; i < 101; i++) a[i] += a[i - 1];
#pragma acc loop gang
    for (int i = 0; i < 100; i++) a[i] += a[100];
  }
#pragma acc serial loop reduction(+:sum) copyin(a)
  for (int i = 0; i < 100; i++) sum += a[i];
  CHECK(runs, 1);
  CHECK(scale, 3);
  CHECK_EACH(i, 100, a[i], 4 * (i + 1) + 404);
  CHECK(sum, 5 + 4 * 5050 + 40400);
  return ok();
}
