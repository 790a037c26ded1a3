// A kernel that makes its own test, and leaves the work to another version, touches nothing: not even its sum, which has no value yet.
#include "../expect.h"

enum { N = 40 };
static int a[N + 2][N], shift[N];

static long sweep(int rows, int n) {
  long sum = 3;
#pragma acc kernels copy(a) copyin(shift)
  for (int i = 0; i < rows; i++)
    for (int j = i + 1; j < n; j += 2) {
      a[j][i] &= 255;
      sum += a[j + 2][shift[i]] + a[i + j][0];
    }
  return sum;
}

int main(void) {
  for (int j = 0; j < N + 2; j++)
    for (int i = 0; i < N; i++) a[j][i] = 1;
  CHECK(sweep(opaque(4), opaque(21)), 3 + 2 * (10 + 10 + 9 + 9));
  return ok();
}
