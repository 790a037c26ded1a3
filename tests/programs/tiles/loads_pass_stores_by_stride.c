// Loads pass stores that lie a stride away only in launches whose stride is long enough. Those of 0 to 3 here are not.
#include "../expect.h"

enum { ROWS = 40, LENGTH = 200, STEPS = 5 };

static inline void sweep(double *row, long stride) {
  for (int step = 0; step < STEPS; step++, row++) {
    row[0] = row[0] * 2 + row[stride];
    row[stride + 1] -= row[0];
    row[2 * stride] += row[stride + 1] + row[1];
    row[3 * stride + 2] = row[2 * stride] - row[3 * stride];
    row[stride] += row[2] + row[3 * stride + 1];
    row[2 * stride + 1] -= row[stride + 2] + row[0];
  }
}

int main(void) {
  static double got[ROWS][LENGTH], want[ROWS][LENGTH];
  for (long stride = -4; stride < 30; stride++) {
    for (int i = 0; i < ROWS * LENGTH; i++) got[i / LENGTH][i % LENGTH] = want[i / LENGTH][i % LENGTH] = i % 7;
#pragma acc parallel loop gang vector copy(got)
    for (int row = 0; row < ROWS; row++) sweep(&got[row][20], stride);
    for (int row = 0; row < ROWS; row++) sweep(&want[row][20], stride);
    CHECK_EACH(i, ROWS * LENGTH, got[i / LENGTH][i % LENGTH], want[i / LENGTH][i % LENGTH]);
  }

  // A stride that differs between lanes chooses no body, as all of them must come to the same joins.
  double sums[1];
  for (int i = 0; i < ROWS * LENGTH; i++) got[i / LENGTH][i % LENGTH] = want[i / LENGTH][i % LENGTH] = i % 7;
#pragma acc parallel loop gang num_gangs(1) vector_length(32) copy(got) copyout(sums)
  for (int once = 0; once < 1; once++) {
    double sum = 0;
#pragma acc loop vector reduction(+ : sum)
    for (int row = 0; row < 32; row++) sweep(got[row], row), sum += got[row][0];
    sums[once] = sum;
  }
  for (int row = 0; row < 32; row++) sweep(want[row], row), sums[0] -= want[row][0];
  CHECK(sums[0], 0);
  return ok();
}
