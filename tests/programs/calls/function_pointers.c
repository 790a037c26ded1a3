// Calls through pointers: passed in, kept in data, in a constant table, and taken in the kernel.
#include <math.h>

#include "../expect.h"

enum { N = 100 };

typedef double (*Map)(double);

static double offset = 1;
static double twice(double x) { return 2 * x; }
static double shifted(double x) { return x + offset; }
// It has the same type, and only the host can run it.
static double logged(double x) { return fprintf(stderr, "%g\n", x); }

static const Map table[] = {twice, shifted, fabs};
Map on_host = logged;

struct stage {
  Map map;
  double weight;
};

static void apply(Map map, double *a) {
#pragma acc parallel loop copyout(a[0:N])
  for (int i = 0; i < N; i++) a[i] = map(-i);
}

int main(void) {
  double a[N], sum = 0;
  apply(twice, a);
  CHECK_EACH(i, N, a[i], -2 * i);
  offset = 5;
  apply(shifted, a);
  CHECK_EACH(i, N, a[i], 5 - i);
  apply(fabs, a);
  CHECK_EACH(i, N, a[i], i);

#pragma acc parallel loop
  for (int i = 0; i < N; i++) a[i] = table[i % 3](-i);
  CHECK_EACH(i, N, a[i], i % 3 == 0 ? -2 * i : i % 3 == 1 ? 5 - i : i);

  struct stage stages[2] = {{twice, 10}, {0, 100}};
#pragma acc serial
  stages[1].map = stages[0].weight > 0 ? shifted : twice;
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < N; i++) sum += stages[i % 2].weight * stages[i % 2].map(1);
  CHECK(sum, N / 2 * (20 + 600));
  CHECK(stages[1].map == shifted, 1);
  return ok();
}
