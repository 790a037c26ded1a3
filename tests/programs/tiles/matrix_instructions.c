// Products of doubles on the matrix instructions have the bits that one thread's fused multiplications and additions give.
// targets: check gpu
// ptx: mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64
// flags: -lm
#include "../expect.h"

#include <math.h>

// Both edges have part tiles.
enum { ROWS = 450, COLUMNS = 131, MOST_TERMS = 19 };
static double a[ROWS * MOST_TERMS], b[COLUMNS * MOST_TERMS], c[ROWS * COLUMNS];

static void subtract(int rows, int columns, int terms) {
#pragma acc parallel loop collapse(2) copyin(a, b) copy(c) // info: of stack on cc90
  for (int i = 0; i < rows; i++) // info: with the matrix instructions
    for (int j = 0; j < columns; j++) {
      double sum = 0;
#pragma acc loop seq
      for (int k = 0; k < terms; k++) sum = fma(-a[i * terms + k], b[j * terms + k], sum);
      c[i * columns + j] = sum;
    }
}

static void compare(int terms) {
  subtract(opaque(ROWS), opaque(COLUMNS), terms);
  for (int place = 0; place < ROWS * COLUMNS; place++) {
    double want = 0;
    for (int k = 0; k < terms; k++) want = fma(-a[place / COLUMNS * terms + k], b[place % COLUMNS * terms + k], want);
    if (!isnan(want) || !isnan(c[place])) CHECK(c[place], want);
  }
}

int main(void) {
  for (int i = 0; i < ROWS * MOST_TERMS; i++) a[i] = 1.0 / (i % 97 + 1);
  for (int i = 0; i < COLUMNS * MOST_TERMS; i++) b[i] = 1.0 / (i % 89 + 3);
  // A term that the last buffer repeats must not make a NaN of this.
  a[40 * MOST_TERMS + 13] = INFINITY;
  compare(opaque(MOST_TERMS));
  compare(opaque(3));
  return ok();
}
