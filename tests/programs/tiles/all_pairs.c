// Outer iterations that run in step, as their inner loops load the same values.
#include "../expect.h"

static void pull(int n, int m, const int *x, const int *weight, long *restrict total, int *restrict nearest) {
#pragma acc parallel loop copyin(x[0:n], weight[0:m]) copy(total[0:n]) copyout(nearest[0:n])
  for (int i = n - 1; i >= 0; i--) { // info: 4 iterations in step
    long sum = 0;
    int least = 1000;
#pragma acc loop reduction(+:sum) reduction(min:least)
    for (int j = 0; j < m; j++) {
      int apart = abs(x[j] - x[i]);
      sum += apart * weight[j], least = apart + j < least ? apart + j : least;
    }
    total[i] += sum, nearest[i] = least;
  }
}

static void pull_in_thread(int n, int m, const int *x, const int *weight, long *total, int *nearest) {
#pragma acc parallel loop gang vector copyin(x[0:n], weight[0:m]) copy(total[0:n]) copyout(nearest[0:n])
  for (int i = 0; i < n; i++) { // info: 4 iterations in step
    int least = 1000;
#pragma acc loop seq
    for (int j = 0; j < m; j++) {
      int apart = abs(x[j] - x[i]);
      total[i] += apart * weight[j], least = apart + j < least ? apart + j : least;
    }
    nearest[i] = least;
  }
}

int main(void) {
  // A GPU runs iterations in step only at the last two sizes, and `check`, which has few gangs, at most of them.
  int sizes[][2] = {{1, 1}, {7, 0}, {603, 3}, {2051, 37}, {203, 150}, {2200003, 2}, {66001, 130}};
  for (int size = 0; size < 7; size++) {
    int n = opaque(sizes[size][0]), m = opaque(sizes[size][1]);
    int *x = malloc(n * sizeof *x), *weight = malloc((m + 1) * sizeof *weight), *nearest = malloc(2 * n * sizeof *nearest);
    long *total = calloc(n, sizeof *total);
    for (int i = 0; i < n; i++) x[i] = i * 37 % 101;
    for (int j = 0; j < m; j++) weight[j] = j % 5 + 1;
    pull(n, m, x, weight, total, nearest);
    pull_in_thread(n, m, x, weight, total, nearest + n);
    for (int i = 0; i < n; i++) {
      long sum = 0, least = 1000;
      for (int j = 0; j < m; j++) {
        int apart = abs(x[j] - x[i]);
        sum += apart * weight[j], least = apart + j < least ? apart + j : least;
      }
      CHECK(total[i], 2 * sum);
      CHECK(nearest[i], least);
      CHECK(nearest[n + i], least);
    }
    free(x), free(weight), free(nearest), free(total);
  }
  return ok();
}
