// Inner reductions that get lanes in a short launch, and stay in their thread in a long one.
#include "../expect.h"

static void rows_by_rows(int n, int p, const int *a, int *restrict c) {
#pragma acc parallel loop collapse(2) copyin(a[0:n * p]) copy(c[0:n * n]) // info: whose outer loops are long
  for (int i = 0; i < n; i++) // info: to reuse in registers
    for (int j = 0; j < n; j++) {
      int sum = 0;
#pragma acc loop vector reduction(+:sum)
      for (int k = 0; k < p; k++) sum += a[i * p + k] * a[j * p + k];
      c[i * n + j] += sum;
    }
}

static long filter(int n, int p, const int *a, const int *x, int *y) {
  long total = 0;
#pragma acc kernels copyin(a[0:p], x[0:n + p]) copy(y[0:n])
  for (int i = 0; i < n; i++) { // info: whose outer loops are long
    int sum = 0;
    for (int k = 0; k < p; k++) sum += a[k] * x[i + k];
    y[i] += sum, total += sum;
  }
  return total;
}

int main(void) {
  enum { P = 3, MOST = 515 };
  static int a[MOST * MOST + P], c[MOST * MOST];
  for (int at = 0; at < MOST * MOST + P; at++) a[at] = at % 13 - 5;
  for (int n = opaque(9); n <= MOST; n += MOST - 9) {
    for (int at = 0; at < n * n; at++) c[at] = 1;
    rows_by_rows(n, opaque(P), a, c);
    for (int at = 0; at < n * n; at++) {
      const int *left = a + at / n * P, *right = a + at % n * P;
      CHECK(c[at], 1 + left[0] * right[0] + left[1] * right[1] + left[2] * right[2]);
      c[at] = 1;
    }
    long total = filter(n * n, opaque(P), a, a, c);
    CHECK_EACH(at, n * n, c[at], 1 + a[0] * a[at] + a[1] * a[at + 1] + a[2] * a[at + 2]);
    for (int at = 0; at < n * n; at++) total -= c[at] - 1;
    CHECK(total, 0);
  }
  return ok();
}
