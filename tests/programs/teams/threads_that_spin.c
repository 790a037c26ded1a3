// A thread may wait for one with a higher number by spinning on a flag or a lock, with others at a barrier meanwhile.
// flags: -mp=gpu
#include <omp.h>

#include "../expect.h"

enum { TEAMS = 3, THREADS = 40 };

static void await(int *flag) {
  for (int seen = 0; !seen;) {
#pragma omp atomic read acquire
    seen = *flag;
  }
}

int main(void) {
  int sums[TEAMS][THREADS], first[TEAMS], handed[TEAMS], senders = 0;
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) map(from : sums, first, handed) reduction(+ : senders)
  {
    int is_ready[THREADS + 1] = {[THREADS] = 1}, running[THREADS + 1] = {0}, team = omp_get_team_num();
#pragma omp parallel
    {
      int me = omp_get_thread_num();
      await(&is_ready[me + 1]);
      running[me] = running[me + 1] + me;
#pragma omp atomic write release
      is_ready[me] = 1;
#pragma omp barrier
      sums[team][me] = running[THREADS - 1 - me];
      if (me == THREADS - 1) first[team] = running[0];
    }

    int flag = 0, message = 0;
#pragma omp parallel num_threads(2) reduction(+ : senders)
    if (omp_get_thread_num() == 1) {
      message = 7 + team, senders++;
#pragma omp atomic write release
      flag = 1;
    } else {
      await(&flag);
      handed[team] = message;
    }
  }
  for (int team = 0; team < TEAMS; team++) {
    CHECK(first[team], THREADS * (THREADS - 1) / 2);
    CHECK(handed[team], 7 + team);
    CHECK_EACH(me, THREADS, sums[team][me], (me + 1) * (2 * THREADS - 2 - me) / 2);
  }
  CHECK(senders, TEAMS);
  return ok();
}
