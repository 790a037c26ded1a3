// Checks printf's argument types, a call with only a format, and assertions that hold, in a loop and in a callee.
// output: 41 -5000000000 2.50 0.125 x text 7 ff
// output: no arguments
// output: from a callee: 3
#include <assert.h>

#include "../expect.h"

static void report(int i) {
  assert(i >= 0 && "counters are never negative");
  if (i == 3) printf("from a callee: %d\n", i);
}

int main(void) {
  int n = opaque(67);
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    assert(i < n);
    if (i == 41) printf("%d %ld %.2f %g %c %s %hd %x\n", i, -5000000000L, 2.5f, 0.125, 'x', "text", (short)7, 255u);
    if (i == 66) printf("no arguments\n");
    report(i);
  }
  return ok();
}
