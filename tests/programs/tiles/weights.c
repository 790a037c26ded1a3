// targets: check gpu
// Filters that are long enough for each thread to load their weights once for several elements.
#include "../expect.h"

enum { MOST = 560000 };

static int in[MOST], out[MOST], weights[] = {3, -1, 4, 2};

int main(void) {
  int n = opaque(530003), rows = opaque(1031), columns = opaque(513), taps = opaque(2);
  for (int i = 0; i < MOST; i++) in[i] = i % 101;

#pragma acc parallel loop
  for (int i = 0; i < n; i++) { // info: a table that all iterations read
    int sum = 0;
#pragma acc loop seq
    for (int k = 0; k < taps; k++) sum += in[i + k] * weights[k];
    out[i] = sum;
  }
  CHECK_EACH(i, n + 1, out[i], i < n ? 3 * in[i] - in[i + 1] : 0);

#pragma acc parallel loop collapse(2)
  for (int y = 0; y < rows; y++) // info: a table that all iterations read
    for (int x = 0; x < columns; x++) {
      int sum = 0;
#pragma acc loop seq
      for (int k = 0; k < taps; k++) sum += in[(y + k) * columns + x] * weights[k + 2];
      out[y * columns + x] = sum;
    }
  CHECK_EACH(i, rows * columns, out[i], 4 * in[i] + 2 * in[i + columns]);
  return ok();
}
