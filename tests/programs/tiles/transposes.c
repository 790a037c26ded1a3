// Nests in which two accesses have their unit strides along different loops.
#include "../expect.h"

static void check(int m, int n) {
  float *a = malloc(m * n * sizeof *a), *b = malloc(m * n * sizeof *b);
  for (int at = 0; at < m * n; at++) a[at] = at % 1013, b[at] = at % 3;
#pragma acc parallel loop tile(32, 32) copyin(a[0:m * n]) copy(b[0:m * n])
  for (int i = 0; i < m; i++) // info: unit stride of some access // info: staged in CUDA shared memory
    for (int j = 0; j < n; j++) b[i * n + j] += a[j * m + i];
  CHECK_EACH(at, m * n, b[at], at % 3 + a[at % n * m + at / n]);

  // A branch and a reduction: each thread's iterations go one after another.
  double odd = 0, want = 0;
#pragma acc parallel loop collapse(2) reduction(+:odd) copyin(a[0:m * n]) copy(b[0:m * n])
  for (int j = 0; j < n; j++) // info: unit stride of some access
    for (int i = m - 1; i >= 0; i--)
      if ((i + j) % 2) odd += a[j * m + i];
      else b[i * n + j] = -a[j * m + i];
  for (int at = 0; at < m * n; at++) {
    int i = at / n, j = at % n;
    want += (i + j) % 2 * a[j * m + i];
    CHECK(b[at], (i + j) % 2 ? at % 3 + a[j * m + i] : -a[j * m + i]);
  }
  CHECK(odd, want);
  free(a), free(b);
}

int main(void) {
  int sizes[][2] = {{128, 128}, {131, 197}, {17, 1001}, {3, 7001}, {5, 5}, {0, 9}};
  for (int size = 0; size < 6; size++) check(opaque(sizes[size][0]), opaque(sizes[size][1]));

  static long from[5][67][97], to[97][5][67];
  for (int at = 0; at < 5 * 67 * 97; at++) from[at / (67 * 97)][at / 97 % 67][at % 97] = at;
#pragma acc kernels
  for (int i = 0; i < 97; i++) // info: unit stride of some access
    for (int plane = 0; plane < 5; plane++)
      for (int j = 0; j < 67; j++) to[i][plane][j] = from[plane][j][i];
  CHECK_EACH(at, 5 * 67 * 97, to[at % 97][at / (67 * 97)][at / 97 % 67], at);
  return ok();
}
