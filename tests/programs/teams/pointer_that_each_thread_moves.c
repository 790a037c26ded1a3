// With no barrier, threads can't share a scalar that they all assign, so each has its own.
// flags: -mp=gpu
#include <omp.h>

#include "../expect.h"

int main(void) {
  int a[120] = {0}, *p = a;
#pragma omp target teams num_teams(3) thread_limit(40) map(p[0:120])
#pragma omp parallel
  {
    p += 40 * omp_get_team_num() + omp_get_thread_num();
    *p += 1;
  }
  CHECK_EACH(i, 120, a[i], 1);
  return ok();
}
