// Checks that a capture into a bit-field makes the shared counter atomic, and not the field.
// ptx: atom
#include "../expect.h"

struct Record {
  unsigned id : 24, flags : 8;
};

int main(void) {
  int n = 400000, count = 0;
  struct Record *out = calloc(n, sizeof *out);
#pragma acc parallel loop copy(count, out[0:n])
  for (int i = 0; i < n; i++) {
#pragma acc atomic capture
    out[i].id = count++;
  }
  CHECK(count, n);
  char *seen = calloc(n, 1);
  CHECK_EACH(i, n, seen[out[i].id]++, 0);
  return ok();
}
