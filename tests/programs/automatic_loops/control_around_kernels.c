// Branches and loops around the parallel loops of a kernels region, with scalars carried between them.
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { N = 500 };
typedef struct {
  double a[N], b[N], total, last;
  int steps, i;
} State;

static void relax(int on_device, State *state, int n, int mode) {
  double *from = state->a, *to = state->b, error = 1, total = 0, last = -1;
  int steps = 0, i = -1;
#pragma acc kernels copy(from[0:n], to[0:n]) if(on_device) // info: on the host
  {
    double *old = from, *new = to;
    double weights[n];
    switch (mode) {
    case 0:
    case 5:
      for (int k = 0; k < n; k++) weights[k] = 0.5; // info: Loop is parallelizable
      break;
    default:
      for (int k = 0; k < n; k++) weights[k] = 0.25 * (1 + k % 2); // info: Loop is parallelizable
    }
    while (error > 0.5 && steps < 20) { // info: Loop is not parallelized
      error = 0;
      for (int k = 1; k < n - 1; k++) { // info: Loop is parallelizable
        new[k] = floor(weights[k] * (old[k - 1] + old[k + 1]));
        error = fmax(error, fabs(new[k] - old[k]));
      }
      double *spare = old;
      old = new, new = spare, steps++;
    }
#pragma acc loop seq
    for (int t = 0; t < 3; t++) // info: it is marked `seq`
      if (old[t] > 3)
        for (int k = 0; k < n; k++) new[k] += t + steps; // info: Loop is parallelizable
    for (i = 0; i < n; i++) total += last = old[i] + i; // info: Loop is parallelizable
  }
  state->total = total, state->last = last, state->steps = steps, state->i = i;
}

int main(void) {
  static State got, want;
  for (int mode = 0; mode < 3; mode++) {
    for (int i = 0; i < N; i++) got.a[i] = got.b[i] = (i * 37 + 9) % (mode == 2 ? 2 : 1000);
    want = got;
    relax(1, &got, N, mode), relax(0, &want, N, mode);
    if (memcmp(&got, &want, sizeof got) || got.i != N) return printf("mode %d: %g, want %g\n", mode, got.total, want.total), 1;
  }
  puts("ok");
}
