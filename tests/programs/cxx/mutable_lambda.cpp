// A construct in a `mutable` lambda changes what the lambda holds by value as it would any variable.
#include "../expect.h"

enum { N = 100 };

int main() {
  int sum = 1, cells[N] = {}, last = 0, bins[4] = {}, step = 2;
  auto body = [=](int round) mutable {
#pragma acc parallel loop reduction(+:sum, bins)
    for (int i = 0; i < N; i++) sum += step, bins[i % 4]++;
#pragma acc parallel loop
    for (int i = 0; i < N; i++) cells[i] += i;
#pragma acc serial copy(last)
    last += cells[N - 1];
#pragma acc kernels
    step++;
#pragma acc serial
    step = 0;
    CHECK(sum, round == 1 ? 1 + 2 * N : 1 + 5 * N);
    CHECK_EACH(i, 4, bins[i], round * N / 4);
    CHECK_EACH(i, N, cells[i], round * i);
    CHECK(last, (2 * round - 1) * (N - 1));
    CHECK(step, 2 + round);
  };
  body(1);
  body(2);
  CHECK(sum + cells[1] + last, 1);
  return ok();
}
