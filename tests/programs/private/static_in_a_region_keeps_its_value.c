// A static that a region declares is neither firstprivate nor private: it keeps its value for the next launch.
#include "../expect.h"

int main(void) {
  for (int round = 1; round <= 3; round++) {
    int serial, parallel, kernels;
#pragma acc serial copyout(serial)
    {
      static int count = 10;
      serial = ++count;
    }
#pragma acc parallel num_gangs(1) copyout(parallel)
    {
      static double sum;
      parallel = sum += 2;
    }
#pragma acc kernels copyout(kernels)
    {
      static int count[2] = {0, 20};
      kernels = ++count[1];
    }
    CHECK(serial, 10 + round);
    CHECK(parallel, 2 * round);
    CHECK(kernels, 20 + round);
  }
  return ok();
}
