// Checks constructs as the unbraced body of if, else, for and case, and directives stacked on one statement.
#include "../expect.h"

int main(void) {
  int a[53] = {0};
  for (int pass = 0; pass < 2; pass++)
    if (pass == 0)
#pragma acc parallel loop
      for (int i = 0; i < 53; i++) a[i] += 1;
    else
#pragma acc data copy(a)
#pragma acc parallel
#pragma acc loop
      for (int i = 0; i < 53; i++)
        if (i % 2) a[i] += 10;
        else a[i] += 20;
  switch (opaque(1)) {
    case 1:
#pragma acc parallel loop
      for (register int i = 0; i < 53; i++) a[i] += 100;
      break;
    default: a[0] = -1;
  }
  CHECK_EACH(i, 53, a[i], i % 2 ? 111 : 121);
  return ok();
}
