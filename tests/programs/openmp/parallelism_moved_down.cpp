// flags: -mp=gpu
// A few teams whose callees have long loops run as a kernel for each of those loops.
#include <vector>

#include "../expect.h"

enum { ROWS = 3, N = 17001 };

static long total(const int *x, int n) {
  long sum = 0;
  for (int i = 0; i < n; i++) sum += x[i];
  return sum;
}

template <class T> static void add(T *x, int n, T amount) {
  for (int i = 0; i < n; i++) x[i] += amount;
}

int main() {
  std::vector<int> all(ROWS * N);
  int *x = all.data(), rows = opaque(ROWS), n = opaque(N);
  for (int i = 0; i < ROWS * N; i++) x[i] = i / N;
#pragma omp target teams distribute map(x[0 : ROWS * N])
  for (int row = 0; row < rows; row++) // info: Moving the parallelism down
    add<int>(x + row * n, n, total(x + row * n, n));
  CHECK_EACH(i, ROWS * N, x[i], i / N * (N + 1));
  return ok();
}
