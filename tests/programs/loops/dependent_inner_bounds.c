// Checks inner parallel loops whose bounds come from the outer counter or from memory, so the nest is not a box.
#include "../expect.h"

enum { N = 43 };

int main(void) {
  int triangle[N][N] = {{0}}, starts[N + 1] = {0}, owner[N * 9];
  for (int r = 0; r < N; r++) starts[r + 1] = starts[r] + r * 5 % 9;
  int entries = starts[N];
#pragma acc parallel loop copy(triangle)
  for (int i = 0; i < N; i++)
#pragma acc loop
    for (int j = i; j < N; j++) triangle[i][j]++;
#pragma acc parallel loop copy(triangle)
  for (int i = 0; i < N; i++)
#pragma acc loop
    for (int j = 0; j < N; j += i + 1) triangle[i][j] += 10;
#pragma acc parallel loop copyin(starts) copyout(owner[0:entries])
  for (int r = 0; r < N; r++)
#pragma acc loop
    for (int e = starts[r]; e < starts[r + 1]; e++) owner[e] = r;
  for (int i = 0; i < N; i++) {
    CHECK_EACH(j, N, triangle[i][j], (j >= i) + 10 * (j % (i + 1) == 0));
    CHECK_EACH(e, starts[i + 1] - starts[i], owner[starts[i] + e], i);
  }
  return ok();
}
