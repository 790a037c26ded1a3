#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
#define GENERIC template <class T>
#else
#define GENERIC
typedef long T;
#endif

#pragma acc routine seq
GENERIC static T mixed(T x, int k) { return x % 2 ? x / 2 + k : 3 * x; }

#pragma acc routine vector
GENERIC static void by_lanes(T *to, const T *from, int m) {
  T sum = 0;
#pragma acc loop vector reduction(+:sum)
  for (int j = 0; j < m; j++) sum += from[j];
#pragma acc loop vector
  for (int j = 0; j < m; j++) to[j] = (to[j] + sum + j) % 1009;
}

#pragma acc routine worker
GENERIC static void by_workers(T *to, const T *from, int m) {
#pragma acc loop worker
  for (int j = 0; j < m; j++) to[j] = mixed(from[m - 1 - j], j) % 1009;
#pragma acc loop worker vector
  for (int j = 0; j < m; j++) to[m - 1 - j] += j % 3;
}

#pragma acc routine gang
GENERIC static void by_gangs(T *to, const T *from, int m, int n) {
#pragma acc loop gang
  for (int i = 0; i < n; i++) by_lanes(to + i * m, from + (n - 1 - i) * m, m);
}

GENERIC static void work(GRID a, GRID b, GRID c, T *r, T *h, int n, int m) {
  T total = 0, most = 0, t, own[COLUMNS];
  int i, j, k;
BODY
  printf("%ld %ld\n", total, most);
}

int main(int argc, char **argv) {
  int n = ROWS * argc, m = COLUMNS * argc, sizes[] = {n * m, n * m, n * m, n, 8};
  long *all[5];
  for (int k = 0; k < 5; k++) {
    all[k] = (long *)malloc(sizes[k] * sizeof(long));
    for (int i = 0; i < sizes[k]; i++) all[k][i] = (7 * i + 13 * k) % 101;
  }
  work(all[0], all[1], all[2], all[3], all[4], n, m);
  for (int k = 0; k < 5; k++) {
    long sum = 0;
    for (int i = 0; i < sizes[k]; i++) sum += all[k][i] * (i + 1);
    printf("%ld\n", sum);
  }
  puts("ok");
}
