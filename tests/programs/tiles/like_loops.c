// Beyond the standard: like gang loops of one region give each iteration to the same thread, however long they are.
#include "../expect.h"

enum { N = 1100003 };
static double x[N], y[N];

int main(void) {
  double sum = 0;
  for (int i = 0; i < N; i++) x[i] = i % 3;
#pragma acc parallel reduction(+:sum)
  {
#pragma acc loop
    for (int i = 0; i < N; i++) y[i] += 2 * x[i];
#pragma acc loop reduction(+:sum)
    for (int i = 0; i < N; i++) sum += y[i];
  }
  CHECK(sum, 2 * (N / 3 * 3 + 1));
  return ok();
}
