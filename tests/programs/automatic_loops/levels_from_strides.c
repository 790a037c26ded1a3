// The unit-stride loop gets the lanes wherever it is, and short rows get part of a gang or stay in their thread.
#include <stdio.h>

enum { N = 150 };
static int a[N][N], sums[N], start[N + 1];

#pragma acc routine
static int row_sum(int n, const int *row) {
  int sum = 0;
#pragma acc loop reduction(+:sum)
  for (int i = 0; i < n; i++) sum += row[i]; // info: Using row_sum as a vector routine
  return sum;
}

static int check(int n) {
  int corner, t;
#pragma acc data copyout(a, sums) copyin(start)
  {
#pragma acc parallel loop
    for (int i = 0; i < N; i++) // info: made the innermost
      for (int j = 0; j < N; j++) a[j][i] = i + 2 * j;
#pragma acc parallel loop // info: implicit private(t)
    for (int i = 0; i < N; i++) {
      t = 0;
      for (int j = 0; j < n; j++) t += a[j][i]; // info: vector(to suit its trip count)
      for (int j = 0; j < 3; j++) t += a[i][j]; // info: as it is short
      sums[i] = t;
    }
#pragma acc parallel loop
    for (int j = 0; j < N; j++) sums[j] += row_sum(n, a[j]);
#pragma acc parallel loop
    for (int j = 0; j < N; j++) {
      int sum = 0;
      for (int i = start[j]; i < start[j + 1]; i++) sum += a[0][i];
      sums[j] += sum;
    }
#pragma acc kernels
    corner = a[N - 1][N - 1];
  }
  for (int k = 0; k < N; k++) {
    int want = n * k + n * (n - 1) + 3 + 6 * k + n * (n - 1) / 2 + 2 * k * n;
    for (int i = start[k]; i < start[k + 1]; i++) want += i;
    if (sums[k] != want || corner != 3 * (N - 1)) return printf("n %d, row %d: got %d, want %d\n", n, k, sums[k], want), 1;
  }
  return 0;
}

int main(void) {
  for (int k = 0; k <= N; k++) start[k] = k * k / N;
  for (int n = 0; n <= N; n += 1 + n / 2)
    if (check(n)) return 1;
  puts("ok");
}
