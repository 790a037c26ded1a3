// A NaN that the loop's own code would take up is not lost when the threads' results are combined.
#include <math.h>
#include "../expect.h"

int main(void) {
  double a[1000], few[2] = {0}, many[200] = {0}, tested = 0;
  for (int i = 0; i < 1000; i++) a[i] = NAN;
#pragma acc parallel loop reduction(max:few, many, tested)
  for (int i = 0; i < 1000; i++) {
    few[i % 2] = few[i % 2] > a[i] ? few[i % 2] : a[i];
    many[i % 200] = many[i % 200] > a[i] ? many[i % 200] : a[i];
    if (a[i] > tested || isnan(a[i])) tested = a[i];
  }
  CHECK(isnan(few[1]) && isnan(many[199]) && isnan(tested), 1);
  return ok();
}
