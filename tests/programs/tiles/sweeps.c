// Recurrences along each row, forwards and back, whose rows go through the gang's storage unless their arrays overlap.
#include "../expect.h"

enum { HALF = 101 * 83 };
static unsigned got[2 * HALF], want[2 * HALF];

static void solve(int on, int rows, int n, const unsigned *in, unsigned *out) {
#pragma acc parallel loop if (on) present(in, out) // info: or more rows and steps
  for (int row = 0; row < rows; row++) {
    unsigned carry = row, *y = out + row * n;
    const unsigned *x = in + row * n;
    for (int i = 1; i < n; i++) y[i] = carry = carry * 3 + x[i] + x[i - 1];
    y[0] = carry;
    for (int i = n - 2; i >= 0; i--) y[i] += y[i + 1] * x[i];
  }
}

static void compare(int rows, int n, int distance) {
  for (int i = 0; i < 2 * HALF; i++) got[i] = want[i] = i * i % 13;
#pragma acc data copy(got)
  solve(1, opaque(rows), opaque(n), got, got + distance);
  solve(0, rows, n, want, want + distance);
  CHECK_EACH(i, 2 * HALF, got[i], want[i]);
}

int main(void) {
  compare(101, 83, HALF);
  compare(101, 83, 0);
  compare(70, 2, HALF);
  return ok();
}
