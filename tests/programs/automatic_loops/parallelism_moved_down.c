// A few cases with long loops inside run as a kernel for each of those loops. Each nest must leave what the host's run of it does,
// whether or not its launch takes that way.
#include <math.h>
#include <string.h>

#include "../expect.h"

enum { CASES = 6, LONG = 17003, ALL = CASES * LONG };
static struct Data {
  double x[ALL], y[ALL], norms[CASES];
  int counts[CASES];
} got, want;

static void scale(int n, const double *x, double by, double *t) {
  for (int i = 0; i < n; i++) t[i] = by * x[i];
}

static double largest(int n, const double *t) {
  double most = -1;
  for (int i = n - 1; i >= 0; i -= 2) most = fmax(most, t[i]);
  return most;
}

static void shift(int n, const double *t, double plus, double *y) {
  for (int i = 1; i < n - 1; i++) y[i] = t[i - 1] - t[i + 1] + plus;
}

static void through_the_heap(int on, int rows, int columns, int n, const double *restrict x, double *restrict y) {
#pragma acc kernels if (on) present(x[0:ALL], y[0:ALL])
  for (int i = 0; i < rows; i++) // info: Moving the parallelism down to the loops at lines 15, 20, 25
    for (int j = 0; j < columns; j++) {
      double *t = malloc(n * sizeof *t);
      scale(n, x + (i * columns + j) * n, i - 2 * j, t);
      shift(n, t, largest(n, t), y + (i * columns + j) * n);
      free(t);
    }
}

#pragma acc routine vector
static void relax(int n, double *restrict y, double *restrict norm, int *restrict count) {
  double t[n], sum = *norm, first = y[0];
  int above = 0;
  *norm = -1;
#pragma acc loop vector reduction(+ : sum, above)
  for (int i = 0; i < n; i++) t[n - 1 - i] = y[i], sum += y[i], above += y[i] > first;
  if (above % 2) {
#pragma acc loop vector
    for (int i = 0; i < n; i++) y[i] = t[i] + first;
    first = y[1];
  }
  *count += above;
#pragma acc loop vector
  for (int i = 0; i < n / 2; i++) y[i] += t[i + 1] * *count + first;
  *norm += sum + y[0];
}

static void with_statements_and_a_branch(int on, int cases, int n, struct Data *d) {
#pragma acc parallel loop gang if (on) present(d[0:1])
  for (int each = 0; each < cases; each++) // info: Moving the parallelism down
    relax(n, d->y + each * n, d->norms + each, d->counts + each);
}

static void may_overlap(int on, int cases, int n, const double *x, double *y) {
#pragma acc kernels if (on) present(x[0:ALL], y[0:ALL])
  for (int each = 0; each < cases; each++) { // info: Moving the parallelism down
    double t[LONG];
    scale(n, x + each * n, 3, t);
    shift(n, t, each, y + each * n);
  }
}

static void with_an_array_of_each_gang(int on, int cases, int n, const double *restrict x, double *restrict y) {
  double t[n];
#pragma acc parallel private(t) if (on) present(x[0:ALL], y[0:ALL])
#pragma acc loop gang
  for (int each = 0; each < cases; each++) {
    scale(n, x + each * n, 2, t);
    shift(n, t, y[each * n + 1], y + each * n);
  }
}

static void run(int on, int cases, int n, struct Data *d) {
  memset(d, 0, sizeof *d);
  for (int i = 0; i < ALL; i++) d->x[i] = i * 7919 % 23 - 11;
#pragma acc data copy(d[0:1]) if (on)
  {
    through_the_heap(on, cases / 3, 3, n, d->x, d->y);
    with_statements_and_a_branch(on, cases, n, d);
    with_an_array_of_each_gang(on, cases, n, d->x, d->y);
    may_overlap(on, cases, n, d->y, d->x);
    may_overlap(on, cases / 3, n, d->x, d->x);
  }
}

int main(void) {
  int sizes[][2] = {{CASES, LONG}, {0, LONG}, {1, LONG - 1}, {CASES, 50}};
  for (int each = 0; each < 4; each++) {
    run(1, sizes[each][0], sizes[each][1], &got);
    run(0, sizes[each][0], sizes[each][1], &want);
    CHECK(memcmp(&got, &want, sizeof got), 0);
  }
  return ok();
}
