// Checks arrays declared, with initialisers, at gang, worker and vector level: each is shared only below its level.
#include "../expect.h"

int main(void) {
  int out[5][7][43];
#pragma acc parallel loop gang num_gangs(2) num_workers(3) vector_length(32) copyout(out)
  for (int g = 0; g < 5; g++) {
    int of_gang[7] = {0};
#pragma acc loop worker
    for (int w = 0; w < 7; w++) of_gang[w] += 1000 * g + w;
#pragma acc loop worker
    for (int w = 0; w < 7; w++) {
      int of_worker[43] = {0};
#pragma acc loop vector
      for (int v = 0; v < 43; v++) of_worker[v] += of_gang[6 - w] + 10 * v;
#pragma acc loop vector
      for (int v = 0; v < 43; v++) {
        int of_lane[3] = {1, 2, 3};
        of_lane[v % 3] += of_worker[42 - v];
        out[g][w][v] = of_lane[0] + of_lane[1] + of_lane[2];
      }
    }
  }
  for (int g = 0; g < 5; g++)
    for (int w = 0; w < 7; w++) CHECK_EACH(v, 43, out[g][w][v], 1000 * g + 6 - w + 10 * (42 - v) + 6);
  return ok();
}
