// Each thread reads its neighbour's element, which nothing says has been written yet.
// flags: -mp=gpu
#include <omp.h>

int main(void) {
  int out[64];
#pragma omp target teams num_teams(1) map(from:out)
  {
    int slots[64];
    for (int i = 0; i < 64; i++) slots[i] = 0;
#pragma omp parallel num_threads(64)
    {
      int me = omp_get_thread_num();
      slots[me] = me;
      out[me] = slots[(me + 1) % 64]; // error-here: race
    }
  }
  return out[0] < 0;
}
