// Checks workers that run different numbers of iterations and of barriers, with vectors of one to three warps.
#include "../expect.h"

enum { N = 113 };

int main(void) {
  for (int lanes = 32; lanes <= 96; lanes += 32) {
    int a[3][7][N], spare[N], ends[3];
#pragma acc parallel loop gang num_gangs(2) num_workers(4) vector_length(lanes) copyout(a, ends)
    for (int g = 0; g < 3; g++) {
#pragma acc loop worker private(spare)
      for (int w = 0; w < 7; w++) {
#pragma acc loop vector
        for (int v = 0; v < N; v++) a[g][w][v] = v;
        for (int turn = 0; turn < w + g; turn++) {
#pragma acc loop vector
          for (int v = 0; v < N; v++) spare[v] = a[g][w][(v + 37) % N];
#pragma acc loop vector
          for (int v = 0; v < N; v++) a[g][w][v] = spare[v];
        }
      }
      ends[g] = a[g][6][N - 1];
    }
    for (int g = 0; g < 3; g++) {
      CHECK(ends[g], (N - 1 + 37 * (6 + g)) % N);
      for (int w = 0; w < 7; w++) CHECK_EACH(v, N, a[g][w][v], (v + 37 * (w + g)) % N);
    }
  }
  return ok();
}
