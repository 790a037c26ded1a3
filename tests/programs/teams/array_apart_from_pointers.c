// A team's array can't be what a pointer leads to, so each sum is stored once, after its loop.
// flags: -mp=gpu
// ptx-count: 1 st.global
#include <omp.h>

#include "../expect.h"

enum { THREADS = 64 };

__attribute__((noinline)) static void add_up(int *sums, const int *values) {
#pragma omp target teams num_teams(1) thread_limit(THREADS) map(sums[0:THREADS]) map(to : values[0:THREADS])
  {
    int all[THREADS];
#pragma omp parallel
    {
      int me = omp_get_thread_num();
      all[me] = values[me];
#pragma omp barrier
      for (int j = 0; j < me; j++) sums[me] += all[j];
    }
  }
}

int main(void) {
  int values[THREADS];
  for (int i = 0; i < THREADS; i++) values[i] = i;
  add_up(values, values);
  CHECK_EACH(i, THREADS, values[i], i * (i + 1) / 2);
  puts("ok");
}
