// What has no translation is refused by its name.
// flags: -mp=gpu
#include <omp.h>

int main(void) {
  int count = 0;
  omp_interop_t stream;
#pragma omp interop init(targetsync:stream) // error-here: `interop`
#pragma omp target map(ompx_hold, tofrom:count) // error-here: `ompx_hold`
  count++;
  return count;
}
