// Nests other than a product of doubles that reuse loads: other types and operators, batches, and a single loop.
#include <math.h>

#include "../expect.h"

enum { M = 131, N = 389, P = 4, BATCH = 3 };
static float x[BATCH][M][P], y[BATCH][P][N], distance[BATCH][M][N];
static int first[M * 3][P], second[N][P], shortest[M * 3][N];
static double matrix[P][N * 9], weight[P], sums[N * 9];

int main(void) {
  int p = opaque(P);
  for (int k = 0; k < P; k++) {
    for (int at = 0; at < BATCH * M; at++) x[at / M][at % M][k] = at % 7 - k, first[at][k] = (at + k) * 5 % 17;
    for (int at = 0; at < BATCH * N; at++) y[at / N][k][at % N] = at % 5 + k, second[at % N][k] = at % N * k % 13;
    for (int j = 0; j < N * 9; j++) matrix[k][j] = j % 11 * k, weight[k] = k + 2;
  }

#pragma acc parallel loop collapse(3)
  for (int batch = 0; batch < BATCH; batch++) // info: Loops at lines 21 and 22 run in tiles
    for (int i = 0; i < M; i++)
      for (int j = 0; j < N; j++) {
        float most = 0, total = 0;
#pragma acc loop seq
        for (int k = 0; k < p; k++) {
          float apart = fabsf(x[batch][i][k] - y[batch][k][j]);
          most = fmaxf(most, apart), total += apart > 2 ? apart : -j;
        }
        distance[batch][i][j] = most * 100 + total;
      }
  for (int at = 0; at < BATCH * M * N; at++) {
    int batch = at / (M * N), i = at / N % M, j = at % N;
    float most = 0, total = 0;
    for (int k = 0; k < P; k++) {
      float apart = fabsf(x[batch][i][k] - y[batch][k][j]);
      most = fmaxf(most, apart), total += apart > 2 ? apart : -j;
    }
    CHECK(distance[batch][i][j], most * 100 + total);
  }

#pragma acc parallel loop collapse(2)
  for (int i = 0; i < M * 3; i++) // info: to reuse in registers
    for (int j = 0; j < N; j++) {
      int best = 1000;
#pragma acc loop seq
      for (int k = 0; k < p; k++) best = first[i][k] + second[j][k] < best ? first[i][k] + second[j][k] : best;
      shortest[i][j] = best;
    }
  for (int at = 0; at < M * 3 * N; at++) {
    int best = 1000;
    for (int k = 0; k < P; k++) best = fmin(best, first[at / N][k] + second[at % N][k]);
    CHECK(shortest[at / N][at % N], best);
  }

#pragma acc parallel loop
  for (int j = 0; j < N * 9; j++) { // info: to vectorise across the inner loop
    double sum = j;
    for (int k = 0; k < p; k++) sum += matrix[k][j] * weight[k];
    sums[j] = sum;
  }
  CHECK_EACH(j, N * 9, sums[j], j + j % 11 * (3 + 8 + 15));
  return ok();
}
