// A GPU thread's recurrence takes values from the iteration before and loads an iteration ahead. Each sweep here runs with strides
// at which its accesses are apart, and with those at which they meet, and must leave what it does on the host.
#include <string.h>

#include "../expect.h"

enum { COLUMNS = 70, SPAN = 200, MIDDLE = 100, ALL = COLUMNS * SPAN };
static unsigned x[ALL], y[ALL], f[ALL], want[2][ALL];

#define SWEEP(name, body)                                                                                                    \
  static void name(int on, int n, int s, int t, unsigned *restrict xs, unsigned *restrict ys, const unsigned *restrict fs) { \
    ACC(parallel loop gang vector if(on) copy(xs[0:ALL], ys[0:ALL]) copyin(fs[0:ALL]))                                       \
    for (int column = 0; column < COLUMNS; column++) {                                                                       \
      unsigned *x = xs + column * SPAN + MIDDLE, *y = ys + column * SPAN + MIDDLE, carried = column;                         \
      const unsigned *f = fs + column * SPAN + MIDDLE;                                                                       \
      ACC(loop seq)                                                                                                          \
      body;                                                                                                                  \
      y[-MIDDLE] = carried + f[0];                                                                                           \
    }                                                                                                                        \
  }

SWEEP(forwards, for (int k = 1; k < n; k++) x[k * s] -= f[k] * x[(k - 1) * s])
SWEEP(backwards, for (int k = n - 1; k >= 0; k--) x[k * s] += 3 * x[(k + 1) * s] + 5 * x[(k + 2) * s])
SWEEP(two_ahead, for (int k = 0; k < n; k++) (x[k * s] *= 3, x[(k + 1) * s] += x[k * s], x[(k + 2) * s] ^= x[k * s] + f[k]))
SWEEP(at_a_distance, for (int k = 0; k < n; k++) x[k * s + t] = carried = carried * 7 + x[k * s])
SWEEP(two_arrays, for (int k = 1; k < n; k++) (y[k * t] += x[(k - 1) * s], x[k * s] += 3 * y[(k - 1) * t] + y[k * t]))
SWEEP(sometimes, for (int k = 0; k < n; k++) { carried = carried * 3 + x[k]; if (carried & 4) x[k + 1] = carried; y[k] = carried; })
SWEEP(through_an_index, for (int k = 0; k < n; k++) x[f[k] % 16] = carried = carried * 5 + x[k])
SWEEP(by_a_pointer, for (unsigned *p = x; p != x + n; p++) p[t] = carried += *p * 3)
SWEEP(in_parts, for (int k = 0; k < n; k++) ((unsigned char *)x)[4 * k + 5] = carried = carried * 3 + x[k])
SWEEP(to_an_early_end, for (int k = 0; k < n && carried % 16 != 15; k++) y[k] = carried = carried * 3 + x[k])

static void fill(void) {
  for (unsigned i = 0; i < ALL; i++) x[i] = i * 2654435761u >> 7, y[i] = i * 40503u, f[i] = i * 2246822519u >> 11;
}

int main(void) {
  void (*sweeps[])(int, int, int, int, unsigned *, unsigned *, const unsigned *) = {
      forwards, backwards, two_ahead, at_a_distance, two_arrays, sometimes, through_an_index, by_a_pointer, in_parts, to_an_early_end};
  int counts[] = {0, 1, 2, 23}, strides[][2] = {{1, 1}, {0, 1}, {-1, 0}, {3, 3}, {2, -2}, {1, 2}, {-3, 4}};
  for (unsigned sweep = 0; sweep < sizeof sweeps / sizeof *sweeps; sweep++)
    for (unsigned pair = 0; pair < sizeof strides / sizeof *strides; pair++)
      for (int count = 0; count < 4; count++) {
        int s = strides[pair][0], t = strides[pair][1];
        fill();
        sweeps[sweep](0, counts[count], s, t, x, y, f);
        memcpy(want[0], x, sizeof x), memcpy(want[1], y, sizeof y);
        fill();
        sweeps[sweep](1, counts[count], s, t, x, y, f);
        CHECK(memcmp(want[0], x, sizeof x) || memcmp(want[1], y, sizeof y) ? sweep + 1 : 0, 0);
      }
  return ok();
}
