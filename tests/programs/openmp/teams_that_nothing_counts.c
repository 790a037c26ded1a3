// `num_teams` is set aside only where the program can't tell.
// flags: -mp=gpu
#include <omp.h>

#include "../expect.h"

enum { N = 3000 };

int main(void) {
  static int a[N], team[N];
  int teams = opaque(3), sum = 0;
#pragma omp target teams distribute parallel for num_teams(teams) reduction(+ : sum) // info: in place of num_teams
  for (int i = 0; i < N; i++) sum += a[i] = i;
  CHECK(sum, N * (N - 1) / 2);

#pragma omp target teams distribute parallel for num_teams(teams)
  for (int i = 0; i < N; i++) team[i] = omp_get_num_teams();
  CHECK_EACH(i, N, team[i], 3);

  // One thread runs all the iterations, so they have no race.
  int one = opaque(1), slot[1] = {0};
#pragma omp target teams distribute parallel for num_teams(one) thread_limit(one)
  for (int i = 0; i < N; i++) slot[team[i] - 3] += 1;
  CHECK(slot[0], N);
  puts("ok");
}
