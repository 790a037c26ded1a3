/* `acc/stencil.c` with OpenMP's directives. */
// flags: -mp=gpu
#include "../bench.h"

static void smooth(int n, const double *restrict u, double *restrict v) {
  long row = n, plane = row * n, cells = plane * n;
#pragma omp target teams distribute parallel for collapse(3)
  for (int k = 1; k <= n - 2; k++)
    for (int j = 1; j <= n - 2; j++)
      for (int i = 1; i <= n - 2; i++) {
        long at = k * plane + j * row + i;
        v[at] = 0.4 * u[at] + 0.1 * (u[at - 1] + u[at + 1] + u[at - row] + u[at + row] + u[at - plane] + u[at + plane]);
      }
}

int main(int argc, char **argv) {
  int n = SIZE(512, 200);
  long cells = (long)n * n * n;
  double ms, *u = noisy(cells, 0), *v = noisy(cells, 1);
#pragma omp target data map(to:u[0:cells]) map(tofrom:v[0:cells])
  MEASURE(ms, smooth(n, u, v));
  report("stencil", ms, checksum(v, cells));
}
