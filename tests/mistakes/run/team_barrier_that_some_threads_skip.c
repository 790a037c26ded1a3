// Half of the threads never come to the barrier.
// flags: -mp=gpu
#include <omp.h>

int main(void) {
  int out[64];
#pragma omp target parallel num_threads(64) map(from:out)
  {
    int me = omp_get_thread_num();
    if (me < 32) {
#pragma omp barrier // error-here: barrier
    }
    out[me] = me;
  }
  return out[0];
}
