// A region's question about its team becomes one about its gang.
// flags: -mp=gpu
// only: call
#include <omp.h>
void f(int *a) {
#pragma omp target teams map(from: a[0:4]) num_teams(4)
  a[omp_get_team_num()] = 1;
}

// The pass changes:
// -   %call1 = call i32 @omp_get_team_num()
// -   %idxprom = sext i32 %call1 to i64
// -   %call1 = call i32 @omp_get_team_num()
// -   %idxprom = sext i32 %call1 to i64
// +   % = call i32 @__gangway_ask_gang()
// +   % = call i32 @__gangway_ask_gang()
