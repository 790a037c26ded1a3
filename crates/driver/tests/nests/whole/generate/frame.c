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

EACH
GENERIC __attribute__((noinline)) static void workSEED(GRID a, GRID b, GRID c, T *r, T *h, int n, int m) {
  T total = 0, most = 0, t, own[COLUMNS];
  int i, j, k;
BODY
  printf("SEED %ld %ld\n", total, most);
}

EACH
static long *all[5];
static int n, m, sizes[5];

__attribute__((noinline)) static void start(int rows, int columns) {
  n = rows, m = columns;
  for (int k = 0; k < 5; k++) {
    sizes[k] = k < 3 ? n * m : k == 3 ? n : 8;
    all[k] = (long *)malloc(sizes[k] * sizeof(long));
    for (int i = 0; i < sizes[k]; i++) all[k][i] = (7 * i + 13 * k) % 101;
  }
}

__attribute__((noinline)) static void finish(int seed) {
  printf("%d", seed);
  for (int k = 0; k < 5; k++) {
    long sum = 0;
    for (int i = 0; i < sizes[k]; i++) sum += all[k][i] * (i + 1);
    printf(" %ld", sum);
    free(all[k]);
  }
  puts("");
}

int main(int argc, char **argv) {
EACH
  start(ROWS * argc, COLUMNS * argc);
  workSEED(all[0], all[1], all[2], all[3], all[4], n, m);
  finish(SEED);
EACH
  puts("ok");
}
