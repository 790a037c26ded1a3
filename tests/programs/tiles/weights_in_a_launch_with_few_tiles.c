// A launch that is too small for tiles runs its iterations in step in the plain walk, and each has a sum of its own there too.
#include "../expect.h"

enum { N = 6860, WIDTH = 6 };
static int scale[WIDTH], shift[WIDTH], in[N + WIDTH], out[N];

static void filter(int n, int width, const int *restrict a, const int *restrict b, const int *restrict x, int *restrict y) {
#pragma acc parallel loop copyin(a[0:width], b[0:width], x[0:n + width]) copyout(y[0:n])
  for (int i = 0; i < n; i++) {
    int sum = 0;
#pragma acc loop reduction(+ : sum)
    for (int j = 0; j < width; j++) sum += a[j] * x[i + j] + b[j];
    y[i] = sum;
  }
}

int main(int argc, char **argv) {
  for (int j = 0; j < WIDTH; j++) scale[j] = 1, shift[j] = j;
  for (int i = 0; i < N + WIDTH; i++) in[i] = i;
  filter(N - 1 + argc, WIDTH - 1 + argc, scale, shift, in, out);
  CHECK_EACH(i, N, out[i], WIDTH * i + WIDTH * (WIDTH - 1));
  return ok();
}
