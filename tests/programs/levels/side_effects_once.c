// Checks that updates before, between and after inner loops happen once, not once for each worker or lane.
#include "../expect.h"

int main(void) {
  int per_gang[5] = {0}, per_worker[5][7] = {{0}}, cells[5][7][67];
#pragma acc parallel loop gang num_gangs(3) num_workers(3) vector_length(64)
  for (int g = 0; g < 5; g++) {
    per_gang[g] += g + 1;
#pragma acc loop worker
    for (int w = 0; w < 7; w++) {
      per_worker[g][w] += per_gang[g] + w;
#pragma acc loop vector
      for (int v = 0; v < 67; v++) cells[g][w][v] = per_worker[g][w] + v;
      per_worker[g][w] += cells[g][w][66];
    }
    per_gang[g] += per_worker[g][6];
  }
  CHECK_EACH(g, 5, per_gang[g], g + 1 + 2 * (g + 7) + 66);
  for (int g = 0; g < 5; g++) {
    CHECK_EACH(w, 7, per_worker[g][w], 2 * (g + 1 + w) + 66);
    for (int w = 0; w < 7; w++) CHECK_EACH(v, 67, cells[g][w][v], g + 1 + w + v);
  }
  return ok();
}
