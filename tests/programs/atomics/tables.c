// Updates that each gang gathers in a table of its own, and those that it must not.
#include <math.h>

#include "../expect.h"

enum { N = 70001, WIDE = 90001 };

static void counts_and_weights(int n, const float *x, int *counts, double *weights) {
#pragma acc parallel loop copyin(x[0:n]) copy(counts[0:37], weights[0:37])
  for (int i = 0; i < n; i++) {
    int bin = x[i];
#pragma acc atomic
    counts[bin]++; // info: Atomic updates of counts are gathered
#pragma acc atomic
    weights[bin] -= x[i]; // info: Atomic updates of weights are gathered
  }
}

// Some elements lie before the pointer, and some beyond any table.
static void far_and_wide(int n, long *middle) {
#pragma acc parallel loop present(middle[-5:WIDE])
  for (int i = 0; i < n; i++) {
#pragma acc atomic
    middle[i * 7L % WIDE - 5] -= i; // info: are gathered
  }
}

static void bits(int n, unsigned *restrict all, unsigned *restrict any, unsigned *restrict odd) {
#pragma acc parallel loop gang copy(all[0:4], any[0:4], odd[0:4])
  for (int row = 0; row < n / 50; row++) {
#pragma acc atomic
    odd[row % 3] ^= row; // info: are gathered
#pragma acc loop vector
    for (int i = 0; i < 50; i++) {
#pragma acc atomic
      all[row % 3] &= ~(1u << i % 20); // info: are gathered
#pragma acc atomic
      any[row % 3] |= 1u << i % 20; // info: are gathered
    }
  }
}

static void read_back(int n, const int *place, int *tally, const int *same, int *seen) {
#pragma acc parallel loop copyin(place[0:n]) copy(tally[0:n], same[0:n]) copyout(seen[0:n])
  for (int i = 0; i < n; i++) {
    int at = place[i];
#pragma acc atomic
    tally[at] += 2; // info: are gathered
    seen[i] = same[at];
  }
}

// What the loop has added is read afterwards, by threads that didn't add it.
static void read_later(int n, int *tally, const int *same, int *seen) {
#pragma acc parallel loop gang copy(tally[0:n], same[0:n]) copyout(seen[0:n])
  for (int row = 0; row < n; row++) {
#pragma acc loop vector
    for (int i = 0; i < 100; i++) {
#pragma acc atomic
      tally[row * 7 % n]++; // info: go straight to memory, as line 62
    }
    seen[row] = same[row * 7 % n];
  }
}

typedef struct {
  int count;
  float *bins;
} Histogram;

static void in_a_record(int n, const Histogram *histogram) {
#pragma acc parallel loop copyin(histogram[0:1]) copy(histogram->bins[0:histogram->count])
  for (int i = 0; i < n; i++) {
#pragma acc atomic
    histogram->bins[i % histogram->count] += 0.5; // info: are gathered
  }
}

int main(void) {
  static float x[N];
  static int counts[37], place[500], tally[500], seen[500];
  static double weights[37];
  static long wide[WIDE], want[WIDE];
  for (int i = 0; i < N; i++) x[i] = i % 36 + 0.5, want[i * 7L % WIDE] -= i;

  weights[36] = -0.0;
  counts_and_weights(opaque(N), x, counts, weights);
  counts_and_weights(opaque(3), x, counts, weights);
  counts_and_weights(opaque(0), x, counts, weights);
  CHECK_EACH(bin, 36, counts[bin], (N + 35 - bin) / 36 + (bin < 3));
  CHECK_EACH(bin, 36, weights[bin], -counts[bin] * (bin + 0.5));
  CHECK(counts[36] == 0 && signbit(weights[36]), 1);

#pragma acc data copy(wide)
  far_and_wide(opaque(N), wide + 5);
  CHECK_EACH(at, WIDE, wide[at], want[at]);

  unsigned all[4] = {~0u, ~0u, ~0u, ~0u}, any[4] = {0}, odd[4] = {0}, parity[4] = {0};
  bits(opaque(5000), all, any, odd);
  for (int row = 0; row < 100; row++) parity[row % 3] ^= row;
  CHECK_EACH(at, 4, all[at], at < 3 ? ~0xfffffu : ~0u);
  CHECK_EACH(at, 4, any[at], at < 3 ? 0xfffffu : 0);
  CHECK_EACH(at, 4, odd[at], parity[at]);

  for (int i = 0; i < 500; i++) place[i] = i * 7 % 500;
  read_back(opaque(500), place, tally, tally, seen);
  CHECK_EACH(i, 500, seen[i], 2);
  read_later(opaque(500), tally, tally, seen);
  CHECK_EACH(i, 500, seen[i], 102);

  float halves[7] = {0};
  in_a_record(opaque(7000), &(Histogram){7, halves});
  CHECK_EACH(bin, 7, halves[bin], 500);

  // Enough for each thread to make several updates at once.
  int many = opaque(2200003), digits[10] = {0};
#pragma acc parallel loop
  for (int i = 0; i < many; i++) {
#pragma acc atomic
    digits[i % 10]++; // info: are gathered
  }
  CHECK_EACH(digit, 10, digits[digit], 220000 + (digit < 3));
  return ok();
}
