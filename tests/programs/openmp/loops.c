// Each way to spell a loop under `target`, combined and apart.
// flags: -mp=gpu
#include "../expect.h"

enum { ROWS = 37, COLUMNS = 301, N = ROWS * COLUMNS };
static int a[N];

#define OMP(...) PRAGMA(omp __VA_ARGS__)
// An iteration that ran twice, or never, shows.
#define FLAT(...) \
  OMP(__VA_ARGS__) \
  for (int i = 0; i < n; i++) a[i] += i; \
  settle(__LINE__)
#define NESTED(outer, inner) \
  OMP(outer) \
  for (int row = 0; row < ROWS; row++) { \
    int first = row * COLUMNS; \
    OMP(inner) \
    for (int i = first; i < first + COLUMNS; i++) a[i] += i; \
  } \
  settle(__LINE__)

static void settle(int line) {
  for (int i = 0; i < N; a[i++] = 0) expect(a[i], i, 0, "a[i]", i, "main", line);
}

int main(void) {
  int n = opaque(N);
#pragma omp target teams distribute parallel for map(a) // info: Generating target map(tofrom:a)
  for (int i = 0; i < n; i++) a[i] += i;                // info: gang, vector
  settle(__LINE__);
  FLAT(target teams distribute parallel for simd num_teams(3) thread_limit(70) dist_schedule(static, 100));
  FLAT(target teams distribute simd);
  FLAT(target teams distribute);
  FLAT(target teams loop);
  FLAT(target parallel for schedule(dynamic, 4) num_threads(5));
  FLAT(target parallel loop);
  FLAT(target simd);
  NESTED(target teams distribute, parallel for);
  NESTED(target teams distribute num_teams(4), parallel for simd);
  NESTED(target teams distribute parallel for, simd);
  NESTED(target teams loop, loop);
  NESTED(target teams loop, loop bind(thread));
  NESTED(target parallel for, parallel for);

#pragma omp target
#pragma omp teams num_teams(5)
#pragma omp distribute parallel for collapse(2)
  for (int row = 0; row < ROWS; row++)
    for (int column = 0; column < COLUMNS; column++) a[row * COLUMNS + column] += row * COLUMNS + column;
  settle(__LINE__);

  // The innermost loop's length changes with the others.
#pragma omp target teams distribute parallel for collapse(3)
  for (int row = 0; row < ROWS; row++)
    for (int half = 0; half < 2; half++)
      for (int column = 0; column < row; column++)
        if (half) a[row * COLUMNS + column] += row * COLUMNS + column;
#pragma omp target teams distribute parallel for collapse(2)
  for (int row = 0; row < ROWS; row++)
    for (int column = row; column < COLUMNS; column++) a[row * COLUMNS + column] += row * COLUMNS + column;
  settle(__LINE__);

#pragma omp target teams
  {
#pragma omp loop
    for (int i = 0; i < n; i++) a[i] += i;
  }
  settle(__LINE__);

  // The second loop reads what other threads wrote in the first.
  int mirror[N];
#pragma omp target map(alloc:mirror)
#pragma omp parallel
  {
#pragma omp for
    for (int i = 0; i < n; i++) mirror[n - 1 - i] = i;
#pragma omp for
    for (int i = 0; i < n; i++) a[i] += mirror[n - 1 - i];
  }
  settle(__LINE__);

  // `simd` allows what `safelen` does.
#pragma omp target simd safelen(4)
  for (int i = 0; i < n; i++) a[i] = i < 4 ? i : a[i - 4] + 4;
  settle(__LINE__);
  return ok();
}
