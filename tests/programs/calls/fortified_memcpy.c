// Checks a fortified memcpy of a run-time length in a kernel.
// flags: -D_FORTIFY_SOURCE=2
#include "../expect.h"

#include <string.h>

int main(void) {
  char text[16] = "abcdefgh";
  int out[4], least = opaque(1);
#pragma acc parallel loop
  for (int i = 0; i < 4; i++) {
    char copy[16];
    memcpy(copy, text, least + i);
    out[i] = copy[i];
  }
  CHECK_EACH(i, 4, out[i], 'a' + i);
  return ok();
}
