// targets: check gpu
// Light loops that are long enough for each thread to take several iterations at once.
#include "../expect.h"

int main(void) {
  int n = opaque(530003), rows = opaque(1031), columns = opaque(513);
  float *a = malloc(n * sizeof *a), *b = malloc(n * sizeof *b);
  for (int i = 0; i < n; i++) a[i] = i % 101, b[i] = i % 7;

  // The two pointers are one, which no other iteration can tell.
  float *same = b;
#pragma acc parallel loop copyin(a[0:n]) copy(b[0:n], same[0:n])
  for (int i = n - 1; i >= 0; i--) { // info: more loads in flight
    b[i] += a[i];
    b[i] += same[i];
  }
  CHECK_EACH(i, n, b[i], 2 * (i % 101 + i % 7));

#pragma acc parallel loop collapse(2) copyin(a[0:n]) copy(b[0:n])
  for (int j = 1; j < rows - 1; j++) // info: more loads in flight
    for (int i = 1; i < columns - 1; i++)
      b[j * columns + i] = a[(j - 1) * columns + i] - 2 * a[j * columns + i + 1] + 3 * a[(j + 1) * columns + i];
  for (int at = 0; at < n; at++) {
    int j = at / columns, i = at % columns, inside = j > 0 && j < rows - 1 && i > 0 && i < columns - 1;
    CHECK(b[at], inside ? a[at - columns] - 2 * a[at + 1] + 3 * a[at + columns] : 2 * (at % 101 + at % 7));
  }
  return ok();
}
