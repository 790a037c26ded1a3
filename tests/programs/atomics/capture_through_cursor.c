// Checks that a capture into `out[k++]` makes the shared counter atomic, and not the cursor.
// ptx: atom
#include "../expect.h"

int main(void) {
  int n = 200000, count = 0;
  int *out = malloc(2 * n * sizeof *out);
#pragma acc parallel loop copy(count) copyout(out[0:2 * n])
  for (int i = 0; i < n; i++) {
    int k = 2 * i;
    for (int j = 0; j < 2; j++) {
#pragma acc atomic capture
      out[k++] = count++;
    }
  }
  CHECK(count, 2 * n);
  char *seen = calloc(2 * n, 1);
  CHECK_EACH(i, 2 * n, seen[out[i]]++, 0);
  return ok();
}
