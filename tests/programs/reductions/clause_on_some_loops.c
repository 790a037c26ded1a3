// Beyond the standard: under kernels, a sum is right when only some of the loops that add to it have the clause.
#include "../expect.h"

int main(void) {
  long beside = 0, nested = 0;
#pragma acc kernels
  {
#pragma acc loop independent reduction(+:beside)
    for (int i = 0; i < 1001; i++) beside += i;
#pragma acc loop independent
    for (int i = 0; i < 1001; i++) beside += 2; // info: Generating implicit reduction(+:beside)
#pragma acc loop independent
    for (int i = 0; i < 7; i++)
#pragma acc loop independent
      for (int j = 0; j < 5; j++) {
        nested += 100;
#pragma acc loop independent reduction(+:nested)
        for (int k = 0; k < 33; k++) nested += 1;
      }
  }
  CHECK(beside, 1001 * 500 + 2002);
  CHECK(nested, 35 * 133);
  return ok();
}
