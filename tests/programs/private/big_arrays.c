// Checks private and firstprivate arrays too large for a block's shared memory or a kernel's arguments.
#include "../expect.h"

enum { BIG = 9001 };

int main(void) {
  static double work[BIG], table[BIG];
  double sums[7], picks[67];
  for (int i = 0; i < BIG; i++) table[i] = i;
#pragma acc parallel loop gang private(work) firstprivate(table) copyout(sums)
  for (int g = 0; g < 7; g++) {
    double sum = 0;
#pragma acc loop vector
    for (int i = 0; i < BIG; i++) work[i] = table[i] + g;
#pragma acc loop vector reduction(+:sum)
    for (int i = 0; i < BIG; i++) sum += work[BIG - 1 - i];
    sums[g] = sum;
  }
#pragma acc parallel loop gang vector private(work) copyout(picks)
  for (int t = 0; t < 67; t++) {
    for (int i = 0; i < BIG; i += 100) work[i] = t + i;
    picks[t] = work[100 * t];
  }
  CHECK_EACH(g, 7, sums[g], BIG * (BIG - 1) / 2 + BIG * g);
  CHECK_EACH(t, 67, picks[t], 101 * t);
  CHECK_EACH(i, BIG, work[i], 0);
  return ok();
}
