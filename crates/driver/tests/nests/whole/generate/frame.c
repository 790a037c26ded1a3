#include <alloca.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

__attribute__((noinline)) static void acc_library(void *at, int count, int k) {
  long *x = (long *)at;
#pragma acc parallel loop deviceptr(x)
  for (int i = 0; i < count; i++) x[i] += i + k;
}

__attribute__((noinline)) static void omp_library(void *at, int count, int k) {
  long *x = (long *)at;
#pragma omp target teams distribute parallel for is_device_ptr(x)
  for (int i = 0; i < count; i++) x[i] += i + k;
}

__attribute__((noinline)) static void fill(long *x, int count, int k) {
  for (int i = 0; i < count; i++) x[i] = (7 * i + 13 * k) % 101;
}

__attribute__((noinline)) static void show(int seed, const long *x, int count) {
  long sum = 0;
  for (int i = 0; i < count; i++) sum += x[i] * (i + 1);
  printf("%d %ld\n", seed, sum);
}

static double special(int k) { return k == 0 ? NAN : k == 1 ? INFINITY : -INFINITY; }

static long class_of(double x) { return x != x ? 997 : x > 1e30 ? 998 : x < -1e30 ? 999 : (long)x; }

EACH
GLOBALS
GENERIC __attribute__((noinline)) static void workSEED(GRID a, GRID b, GRID c, T *r, T *h, int n, int m) {
  T total = 0, most = 0, t, own[COLUMNS];
  int i, j, k, nil = n - ROWS;
  void *at;
LOCALS
BODY
ENDING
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
    fill(all[k], sizes[k], k);
  }
}

__attribute__((noinline)) static void finish(int seed) {
  for (int k = 0; k < 5; k++) {
    show(seed, all[k], sizes[k]);
    free(all[k]);
  }
}

static int is_wanted(const char *seed) {
  const char *only = getenv("ONLY_SEED");
  return !only || !strcmp(only, seed);
}

int main(int argc, char **argv) {
EACH
  if (is_wanted("SEED")) {
    start(ROWS * argc, COLUMNS * argc);
    workSEED(all[0], all[1], all[2], all[3], all[4], n, m);
    finish(SEED);
  }
EACH
  puts("ok");
}
