// Checks each worker's own array when a run-time vector length makes the number of workers round up.
#include "../expect.h"

int main(int argc, char **argv) {
  (void)argv;
  int out[5][11];
#pragma acc parallel loop gang num_workers(3) vector_length(7 + argc) copyout(out)
  for (int g = 0; g < 5; g++)
#pragma acc loop worker
    for (int w = 0; w < 11; w++) {
      int stage[13];
#pragma acc loop vector
      for (int l = 0; l < 13; l++) stage[l] = g + w + l;
      out[g][w] = stage[12 - w];
    }
  CHECK_EACH(at, 55, out[at / 11][at % 11], at / 11 + 12);
  return ok();
}
