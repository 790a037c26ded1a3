// Checks a scan by doubling, and a while loop that ends on what its own vector loop wrote.
#include "../expect.h"

enum { N = 139 };

int main(void) {
  int a[5][N], next[5][N], rounds[5] = {0};
  for (int r = 0; r < 5; r++)
    for (int c = 0; c < N; c++) a[r][c] = r + 1;
#pragma acc parallel loop gang num_gangs(2) vector_length(96) create(next)
  for (int r = 0; r < 5; r++) {
    for (int reach = 1;; reach *= 2) {
      if (reach >= N) break;
#pragma acc loop vector
      for (int c = 0; c < N; c++) next[r][c] = a[r][c] + (c >= reach ? a[r][c - reach] : 0);
#pragma acc loop vector
      for (int c = 0; c < N; c++) a[r][c] = next[r][c];
    }
    while (a[r][0] < 7) {
#pragma acc loop vector
      for (int c = 0; c < N; c++) a[r][c]++;
      rounds[r]++;
    }
  }
  CHECK_EACH(r, 5, rounds[r], 6 - r);
  for (int r = 0; r < 5; r++) CHECK_EACH(c, N, a[r][c], (r + 1) * (c + 1) + 6 - r);
  return ok();
}
