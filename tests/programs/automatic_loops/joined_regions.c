// Neighbouring regions run as one where that changes nothing, and apart where their data or the host's code stands in the way.
#include "../expect.h"

enum { N = 1000 };
static double x[N + 1], y[N + 1], z[N + 1];

static void start(void) {
  for (int i = 0; i <= N; i++) x[i] = i % 7, y[i] = i % 5, z[i] = 0;
}

static double update_and_norm(int n, double *r, const double *q, const double *other, int *calls) {
  double norm = -1, count = *calls;
#pragma acc parallel loop copy(r[0 : n]) copyin(q[0 : n]) // info: Running the regions at lines 13, 16 as one
  for (int i = 0; i < n; i++) r[i] -= 2 * q[i];
  norm = 0, count += 1;
#pragma acc parallel loop reduction(+ : norm) copyin(r[0 : n], other[0 : n])
  for (int i = 0; i < n; i++) norm += r[i] * other[i]; // info: Loop is fused with the one at line 14
  *calls = count;
  return norm;
}

static double wanted(int shift) {
  double sum = 0;
  for (int i = 0; i < N; i++) sum += x[i] * x[i + shift];
  return sum;
}

// The second region must have the new factor, and the first the old one.
static void rescale(int n, double *restrict a, double *restrict b, double *factor_or_null) {
  double factor = 2, *alias = factor_or_null ? factor_or_null : &factor;
#pragma acc parallel loop present(a[0 : n])
  for (int i = 0; i < n; i++) a[i] *= factor;
  *alias = 3;
#pragma acc parallel loop present(a[0 : n], b[0 : n])
  for (int i = 0; i < n; i++) b[i] = a[i] * factor;
}

static struct {
  double a[N], gap[8], b[N + 1];
} pieces;

// The record is present in two pieces, and `alias` leads into one of them.
static void through_alias(const double *alias, double *out) {
#pragma acc parallel loop
  for (int i = 0; i < N; i++) pieces.a[i] = pieces.b[i] = out[i] = i;
#pragma acc parallel loop
  for (int i = 0; i < N - 1; i++) out[i] += alias[i];
}

int main(void) {
  int calls = 0;
  // Its data is absent, then present, and then one array is another.
  start();
  double norm = update_and_norm(N, x, y, z, &calls);
  CHECK_EACH(i, N, x[i], i % 7 - 2 * (i % 5));
  CHECK(norm, 0);
  start();
#pragma acc data copy(x, y, z)
  {
#pragma acc parallel loop
    for (int i = 0; i < N; i++) z[i] = i % 7 - 2 * (i % 5);
    norm = update_and_norm(opaque(N), x, y, z, &calls);
  }
  CHECK(norm, wanted(0));
  start();
#pragma acc data copy(x, y)
  norm = update_and_norm(opaque(N), x, y, x + 1, &calls);
  CHECK(norm, wanted(1));
  CHECK(calls, 3);

  start();
#pragma acc data copy(x, y)
  rescale(N, x, y, NULL);
  CHECK_EACH(i, N, y[i], i % 7 * 6);

#pragma acc data copy(pieces.a, pieces.b, z)
  through_alias(pieces.a + 1, z);
  CHECK_EACH(i, N - 1, z[i], 2 * i + 1);
#pragma acc data copy(pieces.a, pieces.b, z)
  through_alias(pieces.b + 1, z);
  CHECK_EACH(i, N - 1, z[i], 2 * i + 1);
  return ok();
}
