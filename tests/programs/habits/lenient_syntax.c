// Checks what other compilers take although the standard doesn't, and the braces of its own example of `force`.
#include "../expect.h"

int main(void) {
  int a[6][8] = {0}, left = 100;
#pragma acc parallel loop collapse(force:2)
  {
    for (int i = 0; i < 6; i++) {
      for (int j = 0; j < 8; j++) {
#pragma acc cache(readonly: a[i][j:1])
        a[i][j] = i;
      }
    }
  }
#pragma acc parallel loop reduction(-:left)
  {
    for (int i = 0; i < 6; i++)
#pragma acc cache(a)
      left -= a[i][7];
  }
  CHECK(left, 85);
  CHECK(defined_later(&left), 85);
  return ok();
}

int defined_later(void *value) { return *(int *)value; }
