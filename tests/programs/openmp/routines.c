// OpenMP's routines for device memory, and its questions about teams and threads.
// flags: -mp=gpu
#include <omp.h>

#include "../expect.h"

enum { N = 600, TEAMS = 3, LIMIT = 40 };

static void memory(void) {
  int device = omp_get_default_device(), host = omp_get_initial_device(), grid[3][4], back[3][4] = {{0}};
  CHECK(host, omp_get_num_devices());
  for (int i = 0; i < 12; i++) grid[i / 4][i % 4] = i;
  int *block = omp_target_alloc(sizeof grid, device);
  CHECK(omp_target_memcpy(block, grid, sizeof grid, 0, 0, device, host), 0);
#pragma omp target teams loop is_device_ptr(block)
  for (int i = 0; i < 12; i++) block[i] += 100;
  size_t volume[] = {2, 2}, origin[] = {0, 0}, corner[] = {1, 2}, shape[] = {3, 4};
  CHECK(omp_target_memcpy_rect(back, block, sizeof(int), 2, volume, origin, corner, shape, shape, host, device), 0);
  CHECK_EACH(i, 12, back[i / 4][i % 4], i / 4 < 2 && i % 4 < 2 ? i + 106 : 0);

  if (device != host) {
    CHECK(omp_target_associate_ptr(grid, block, sizeof grid, 0, device), 0);
    CHECK(omp_get_mapped_ptr(grid, device) == block, 1);
#pragma omp target update from(grid)
    CHECK(grid[2][3], 111);
    CHECK(omp_target_disassociate_ptr(grid, device), 0);
    CHECK(omp_target_is_present(grid, device), 0);
    CHECK(omp_target_disassociate_ptr(grid, device) != 0, 1);
  }
  omp_target_free(block, device);
}

static int place(void) { return omp_get_team_num() * omp_get_num_threads() + omp_get_thread_num(); }

static void questions(int n) {
  int visits[TEAMS] = {0}, teams = 0, threads[N], places[N], limit = 0, number = -1;
#pragma omp target teams num_teams(TEAMS) map(teams)
  {
    visits[omp_get_team_num()] += omp_get_num_threads();
    if (omp_get_team_num() == 0) teams = omp_get_num_teams();
  }
  CHECK(teams >= 1 && teams <= TEAMS, 1);
  CHECK_EACH(i, TEAMS, visits[i], i < teams);

#pragma omp target teams distribute parallel for num_teams(TEAMS) thread_limit(LIMIT) map(from:threads, places)
  for (int i = 0; i < n; i++) threads[i] = omp_get_num_threads(), places[i] = place();
  CHECK_EACH(i, N, threads[i] == threads[0] && threads[i] <= LIMIT && places[i] < TEAMS * threads[i], 1);

#pragma omp target teams num_teams(1) thread_limit(LIMIT) map(from:limit, number)
  limit = omp_get_thread_limit(), number = omp_get_device_num();
  CHECK(limit >= 1 && limit <= LIMIT, 1);
  CHECK(number, omp_get_default_device());

  // Each thread has its own element, so nothing is lost.
  int partial[TEAMS * LIMIT] = {0}, total = 0;
#pragma omp target teams distribute parallel for num_teams(TEAMS) thread_limit(LIMIT)
  for (int i = 0; i < n; i++) partial[place()] += i;
  for (int i = 0; i < TEAMS * LIMIT; i++) total += partial[i];
  CHECK(total, N * (N - 1) / 2);
}

int main(void) {
  memory();
  questions(opaque(N));
  return ok();
}
