#ifdef _OPENMP
#include <omp.h>
#define mine mine_alone

static void rotateSEED(long *slots, long *value) {
  int me = omp_get_thread_num();
  slots[me] = *value;
#pragma omp barrier
  *value = slots[(me + 1) % omp_get_num_threads()];
#pragma omp barrier
}
#else
#define omp_get_team_num() team
#define omp_get_thread_num() me
#define mine mine_of[me]
#define rotateSEED(slots, value)
#endif

static void mirrorSEED(long *to, const long *from, int count) {
#pragma omp for
  for (int i = 0; i < count; i++) to[i] = from[count - 1 - i] + 1;
}
