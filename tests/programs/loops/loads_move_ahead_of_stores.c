// On a GPU a load may pass a store to another array or another element, but not one that it may meet.
#include "../expect.h"

enum { N = 300, STEPS = 6 };

static void sweep(int steps, int shift, long (*restrict a)[N], long (*restrict b)[N], long (*same)[N], long (*also)[N]) {
#pragma acc parallel loop copy(a[0:STEPS], b[0:STEPS], same[0:STEPS], also[0:STEPS]) if (steps > 0)
  for (int j = 0; j < N; j++) {
#pragma acc loop seq
    for (int i = 0; i < abs(steps) - 2; i++) {
      a[i][j] *= 3;
      b[i][j] += a[i][j];
      a[i + 1][j] -= b[i][j];
      a[i + 2][j] += a[i + shift][j];
      same[i][j] += a[i + 2][j];
      b[i + 1][j] += also[i][j];
      ((char *)&a[i][j])[1] ^= 1;
      b[i + 2][j] += a[i][j];
    }
  }
}

int main(void) {
  static long got[3][STEPS][N], wanted[3][STEPS][N];
  for (int i = 0; i < 3 * STEPS * N; i++) got[i / N / STEPS][i / N % STEPS][i % N] = wanted[i / N / STEPS][i / N % STEPS][i % N] = i % 17;
  sweep(opaque(STEPS), opaque(1), got[0], got[1], got[2], got[2]);
  sweep(opaque(-STEPS), opaque(1), wanted[0], wanted[1], wanted[2], wanted[2]);
  CHECK_EACH(i, 3 * STEPS * N, got[i / N / STEPS][i / N % STEPS][i % N], wanted[i / N / STEPS][i / N % STEPS][i % N]);
  puts("ok");
}
