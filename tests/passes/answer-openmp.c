// A region's question about its team becomes one about its gang.
// flags: -mp=gpu
// only: call
#include <omp.h>
void f(int *a) {
#pragma omp target teams map(from: a[0:4]) num_teams(4)
  a[omp_get_team_num()] = 1;
}
