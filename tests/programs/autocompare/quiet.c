// Correct regions whose results a simple comparison with the host would call wrong.
// targets: check gpu // flags: -gpu=autocompare -lm // output: from a kernel
#include <math.h>
#include <openacc.h>
#include <stdint.h>

#include "../expect.h"

enum { N = 1000, LONG = 1 << 20 };

typedef struct Node { struct Node *next; char tag; double value; } Node;

double scale = 1;
#pragma acc declare create(scale)
#pragma acc routine seq
__attribute__((noinline)) double scaled(double x) { return scale * x; }
#pragma acc routine seq
__attribute__((noinline)) void rescale(double by) { scale *= by; }

int main(void) {
  static double a[N], unset[N];
  static Node nodes[N];
  static int bins[4];
  double *only = acc_malloc(N * sizeof *only), last = 0;
  uintptr_t hidden[1] = {(uintptr_t)only};

#pragma acc data create(a, unset, nodes)
  {
    // The host's copies are stale throughout, and half of `unset` is never written.
#pragma acc parallel loop async(1) deviceptr(only)
    for (int i = 0; i < N; i++) {
      a[i] = i, only[i] = sqrt(i - 1.0);
      if (i % 2) unset[i] = 0;
    }
#pragma acc serial async(2) wait(1)
    rescale(3), printf("from a kernel\n");
#pragma acc parallel loop async(2)
    for (int i = 0; i < N; i++) a[i] = scaled(a[i]) + acc_on_device(acc_device_not_host);
#pragma acc wait
    // Pointers that only the device has.
#pragma acc parallel loop
    for (int i = 0; i < N; i++) nodes[i] = (Node){i + 1 < N ? &nodes[i + 1] : 0, 'n', a[i]};
#pragma acc serial copy(last)
    for (Node *node = nodes; node; node = node->next) last = node->value + ((double *)hidden[0])[5];
  }
  CHECK(last, 3 * (N - 1) + 1 + 2);

  // One thread's sum is 1% off.
  float sum = 0;
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < LONG; i++) sum += 0.1f;
  CHECK_NEAR(sum, 0.1 * LONG, 2e-4);

  // All that is left of this one is rounding error.
  float wave = 0;
#pragma acc parallel loop reduction(+:wave)
  for (int i = 0; i < 10 * N; i++) {
    wave += 1e4f * sinf(i * (6.2831853f / N));
#pragma acc atomic
    bins[i % 4]++;
  }
  CHECK_NEAR(wave, 0, 100);
  CHECK(bins[3], 10 * N / 4);

  // A GPU fuses the multiplications, which changes the counts at the edge of the set.
  static int steps[100][100];
#pragma acc parallel loop collapse(2)
  for (int y = 0; y < 100; y++)
    for (int x = 0; x < 100; x++) {
      float re = 0, im = 0, next;
      int step = 0;
      for (; step < 500 && re * re + im * im < 4; step++)
        next = re * re - im * im + (x * 0.002f - 0.85f), im = 2 * re * im + y * 0.002f, re = next;
      steps[y][x] = step;
    }
  CHECK(steps[0][0], 500);
  acc_free(only);
  return ok();
}
