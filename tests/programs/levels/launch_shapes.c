// Checks that a three-level nest visits each point once under odd, run-time and oversized launch shapes.
#include "../expect.h"

int main(void) {
  int shapes[][3] = {{1, 1, 1}, {3, 1, 7}, {2, 5, 1}, {7, 3, 32}, {2, 3, 33}, {3, 2, 100}, {2, 17, 64}, {1, 4, 2000}};
  for (int s = 0; s < 8; s++) {
    int gangs = shapes[s][0], workers = shapes[s][1], lanes = shapes[s][2], hits[5][7][71] = {{{0}}}, sums[5][7];
#pragma acc parallel loop gang num_gangs(gangs) num_workers(workers) vector_length(lanes) copy(hits) copyout(sums)
    for (int g = 0; g < 5; g++) {
#pragma acc loop worker
      for (int w = 0; w < 7; w++) {
        int sum = g + w;
#pragma acc loop vector reduction(+:sum)
        for (int v = 0; v < 71; v++) sum += ++hits[g][w][v];
        sums[g][w] = sum;
      }
    }
    for (int g = 0; g < 5; g++) {
      CHECK_EACH(w, 7, sums[g][w], g + w + 71);
      for (int w = 0; w < 7; w++) CHECK_EACH(v, 71, hits[g][w][v], 1);
    }
  }
  return ok();
}
