// Matrix products in the forms that people write, at sizes that leave part tiles on both sides, or none at all.
#include "../expect.h"

static void collapsed(int m, int n, int p, const double *a, const double *b, double *c) {
#pragma acc parallel loop collapse(2) copyin(a[0:m * p], b[0:p * n]) copy(c[0:m * n])
  for (int i = 0; i < m; i++) // info: to reuse in registers // info: iterations in step
    for (int j = 0; j < n; j++) {
      double sum = 0;
#pragma acc loop seq
      for (int k = 0; k < p; k++) sum += a[i * p + k] * b[k * n + j];
      c[i * n + j] += sum;
    }
}

static void in_memory(int m, int n, int p, const double *a, const double *b, double *c) {
#pragma acc parallel loop collapse(2) copyin(a[0:m * p], b[0:p * n]) copy(c[0:m * n])
  for (long j = n - 1; j >= 0; j--) // info: to reuse in registers
    for (long i = 0; i < m; i++)
      for (long k = 0; k < p; k++) c[i * n + j] += a[i * p + k] * b[k * n + j];
}

static void with_levels(int m, int n, int p, const double *a, const double *b, double *c) {
#pragma acc parallel loop gang copyin(a[0:m * p], b[0:p * n]) copy(c[0:m * n])
  for (int i = 1; i <= m; i++) // info: to reuse in registers // info: shared by the whole tile
#pragma acc loop vector
    for (int j = 0; j < 2 * n; j += 2) {
      double sum = c[(i - 1) * n + j / 2];
#pragma acc loop reduction(+:sum)
      for (int k = 0; k < p; k++) sum += a[(i - 1) * p + k] * b[k * n + j / 2];
      c[(i - 1) * n + j / 2] = sum;
    }
}

static void automatic(int m, int n, int p, const double *a, const double *b, double *c) {
#pragma acc kernels copyin(a[0:m * p], b[0:p * n]) copy(c[0:m * n])
  for (int i = 0; i < m; i++) // info: to reuse in registers
    for (int j = 0; j < n; j++)
      for (int k = 0; k < p; k++) c[i * n + j] += a[i * p + k] * b[k * n + j];
}

static void tiled(int m, int n, int p, const double *a, const double *b, double *c) {
#pragma acc parallel loop tile(16, 8) num_gangs(5) copyin(a[0:m * p], b[0:p * n]) copy(c[0:m * n])
  for (int i = 0; i < m; i++) // info: to reuse in registers
    for (int j = 0; j < n; j++)
      for (int k = 0; k < p; k++)
        if (k % 3 != 7) c[i * n + j] += a[i * p + k] * b[k * n + j];
}

static void middle_serial(int m, int n, int p, const double *a, const double *b, double *c) {
  const double *restrict left = a, *restrict right = b;
  double *restrict sums = c;
#pragma acc parallel loop gang copyin(left[0:m * p], right[0:p * n]) copy(sums[0:m * n])
  for (int i = 0; i < m; i++) // info: to reuse in registers // info: serial loops run inside
#pragma acc loop seq
    for (int k = 0; k < p; k++) {
      double factor = left[i * p + k];
#pragma acc loop vector
      for (int j = 0; j < n; j++) sums[i * n + j] += factor * right[k * n + j];
    }
}

// Each pass of the serial loop gives a column to another iteration, so that loop must stay outside.
static void middle_shifting(int m, int n, int p, const double *a, const double *b, double *c) {
  const double *restrict left = a, *restrict right = b;
  double *restrict sums = c;
#pragma acc parallel loop gang copyin(left[0:m * p], right[0:p * n]) copy(sums[0:m * n])
  for (int i = 0; i < m; i++)
    for (int k = 0; k < p; k++)
#pragma acc loop vector
      for (int j = 0; j < n; j++) sums[i * n + (j + k) % n] += left[i * p + k] * right[k * n + (j + k) % n];
}

// The inner loop's count depends on the row, so rows can't go in step.
static void ragged(int m, int n, int p, const double *a, const double *b, double *c) {
#pragma acc parallel loop collapse(2) copyin(a[0:m * p], b[0:p * n]) copy(c[0:m * n])
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      int split = i % (p + 1);
      for (int k = 0; k < split; k++) c[i * n + j] += a[i * p + k] * b[k * n + j];
      for (int k = split; k < p; k++) c[i * n + j] += a[i * p + k] * b[k * n + j];
    }
}

// Every iteration of a row stores the same value in one place, and reads it back.
static void with_shared_store(int m, int n, int p, const double *a, const double *b, double *c) {
  double *scale = calloc(m, sizeof *scale);
#pragma acc parallel loop collapse(2) copyin(a[0:m * p], b[0:p * n]) copy(c[0:m * n], scale[0:m])
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      scale[i] = 1;
      for (int k = 0; k < p; k++) c[i * n + j] += scale[i] * a[i * p + k] * b[k * n + j];
    }
  free(scale);
}

int main(void) {
  void (*forms[])(int, int, int, const double *, const double *, double *) = {
      collapsed, in_memory, with_levels, automatic, tiled, middle_serial, middle_shifting, ragged, with_shared_store};
  int sizes[][3] = {{261, 517, 5}, {256, 512, 2}, {9, 4099, 3}, {1031, 35, 1}, {261, 517, 0}, {1, 9001, 2}, {3, 5, 7}};
  for (int size = 0; size < 7; size++) {
    int m = opaque(sizes[size][0]), n = opaque(sizes[size][1]), p = opaque(sizes[size][2]);
    double *a = malloc((m * p + 1) * sizeof *a), *b = malloc((p * n + 1) * sizeof *b);
    double *c = malloc(m * n * sizeof *c), *want = malloc(m * n * sizeof *want);
    for (int at = 0; at < m * p; at++) a[at] = at % 23 - 7;
    for (int at = 0; at < p * n; at++) b[at] = at % 19 - 4;
    for (int at = 0; at < m * n; at++) {
      want[at] = at % 5;
      for (int k = 0; k < p; k++) want[at] += a[at / n * p + k] * b[k * n + at % n];
    }
    for (int form = 0; form < 9; form++) {
      for (int at = 0; at < m * n; at++) c[at] = at % 5;
      forms[form](m, n, p, a, b, c);
      CHECK_EACH(at, m * n, c[at], want[at]);
    }
    free(a), free(b), free(c), free(want);
  }
  return ok();
}
