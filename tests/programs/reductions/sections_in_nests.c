// Sections that each iteration of an outer loop reduces: with gaps, of ragged sizes, and read by later iterations.
#include "../expect.h"

enum { N = 200, M = 30 };

static double grid[N][4];

// The last column lies between the rows of the section, and is written all the while.
static void gaps(void) {
  for (int i = 0; i < N; i++) grid[i][0] = grid[i][1] = 1, grid[i][3] = -0.0;
#pragma acc parallel loop reduction(*:grid[0:N][0:2])
  for (int k = 0; k < 3 * N; k++) grid[k % N][k % 2] *= 2;
  CHECK_EACH(i, N, grid[i][i % 2], 8);
  CHECK_EACH(i, N, grid[i][1 - i % 2], 1);
#pragma acc parallel loop reduction(+:grid[0:N][0:2])
  for (int k = 0; k < N; k++) grid[k][0] += 1;
  CHECK_EACH(i, N, __builtin_signbit(grid[i][3]) != 0, 1);
}

// Each iteration's copy is given back, or a stack would overflow.
static void ragged(int rounds) {
  long total[M] = {0};
#pragma acc parallel loop gang num_gangs(1) vector_length(1) copy(total)
  for (int i = 0; i < rounds; i++) {
#pragma acc loop seq reduction(max:total[0:M - i % 2])
    for (int j = 0; j < M - 1; j++) total[j] = total[j] > i + j ? total[j] : i + j;
  }
  CHECK_EACH(j, M - 1, total[j], rounds - 1 + j);
}

static void forward_substitution(void) {
  double x[N];
  for (int i = 0; i < N; i++) x[i] = 1;
#pragma acc kernels
  for (int i = 1; i < N; i++) {
#pragma acc loop reduction(+:x[i:1])
    for (int j = i - 1; j < i; j++) x[i] += x[j];
  }
  CHECK_EACH(i, N, x[i], i + 1);
}

int main(void) {
  gaps();
  ragged(opaque(100000));
  forward_substitution();
  return ok();
}
