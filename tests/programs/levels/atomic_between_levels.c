// Checks that an atomic capture between levels takes one ticket, which every lane below then sees.
#include "../expect.h"

int main(void) {
  int next_block = 0, next_row[7] = {0}, hits[7 * 5 * 67] = {0};
#pragma acc parallel loop gang num_gangs(3) num_workers(2) vector_length(64) copy(next_block)
  for (int g = 0; g < 7; g++) {
    int block;
#pragma acc atomic capture
    block = next_block++;
#pragma acc loop worker
    for (int w = 0; w < 5; w++) {
      int row;
#pragma acc atomic capture
      row = next_row[g]++;
#pragma acc loop vector
      for (int v = 0; v < 67; v++) hits[(block * 5 + row) * 67 + v]++;
    }
  }
  CHECK(next_block, 7);
  CHECK_EACH(g, 7, next_row[g], 5);
  CHECK_EACH(i, 7 * 5 * 67, hits[i], 1);
  return ok();
}
