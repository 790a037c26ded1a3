// Ranges are inferred where unsigned counters meet signed values.
#include <stdio.h>

enum { N = 40 };

static void triangle(int n, int *a) {
#pragma acc kernels // info: implicit copy(a[
  for (int i = 0; i < n; i++)
    for (unsigned j = 0; j != i + 1; j++) a[i * n + j] += 1;
}

static void rows(int n, unsigned width, int first, int stride, int *a) {
#pragma acc kernels // info: implicit copy(a[
  for (int i = 0; i < n; i++)
    for (unsigned j = width; j > 0; j--) a[(first + i * stride) * N + (j - 1)] += 2 * i;
}

int main(void) {
  static int a[N * N];
  triangle(N, a);
  rows(N, N, N - 1, -1, a);
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      int want = (j <= i) + 2 * (N - 1 - i);
      if (a[i * N + j] != want) return printf("%d, %d: got %d, want %d\n", i, j, a[i * N + j], want), 1;
    }
  puts("ok");
}
