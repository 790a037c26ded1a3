// A kernel whose registers go to a callee's callee names the chain.
enum { N = 99, WIDTH = 60 };

static double relax(const double *a, int rounds) {
  double t[WIDTH];
#pragma unroll
  for (int k = 0; k < WIDTH; k++) t[k] = a[rounds + 7 * k];
  for (int round = 0; round < rounds; round++) {
#pragma unroll
    for (int k = 0; k < WIDTH; k++) t[k] = t[k] * t[(k + 1) % WIDTH];
  }
  return t[0];
}

static double step(const double *a, int i) { return relax(a, i) + i; }

int main(void) {
  double a[N + 7 * WIDTH], out[N];
  for (int i = 0; i < N + 7 * WIDTH; i++) a[i] = 1;
#pragma acc parallel loop gang vector // info: registers limit it, under the calls step > relax
  for (int i = 0; i < N; i++) out[i] = step(a, i);
  return out[0];
}
