// Checks that the loops of a kernels construct see each other's results, and that its scalars come back.
#include "../expect.h"

enum { N = 523 };

int main(void) {
  int a[N], b[N], offset = 2, sum = 0, runs = 0, last = -1;
#pragma acc kernels
  {
    runs++;
    int step = offset + 1;
#pragma acc loop independent
    for (int i = 0; i < N; i++) a[i] = step * i;
    offset += a[N - 1];
#pragma acc loop independent reduction(+:sum)
    for (int i = 0; i < N; i++) sum += a[N - 1 - i];
    step = sum % 1000;
#pragma acc loop independent
    for (int i = 0; i < N; i++) b[i] = a[N - 1 - i] + offset + step;
    last = b[0];
  }
  CHECK(runs, 1);
  CHECK(offset, 2 + 3 * (N - 1));
  CHECK(sum, 3 * N * (N - 1) / 2);
  CHECK_EACH(i, N, b[i], 3 * (N - 1 - i) + offset + sum % 1000);
  CHECK(last, b[0]);
  return ok();
}
