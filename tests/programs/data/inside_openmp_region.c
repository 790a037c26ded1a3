// Checks that scalars shared by an OpenMP region are firstprivate in a construct inside it.
// flags: -fopenmp
#include "../expect.h"

int main(void) {
  int n = 100, temporary = 7;
  double out[100];
#pragma omp parallel num_threads(1)
  {
#pragma acc parallel loop copyout(out)
    for (int i = 0; i < n; i++) out[i] = i;
  }
  CHECK_EACH(i, n, out[i], i);

#pragma omp parallel num_threads(1)
  {
#pragma acc parallel loop copyout(out)
    for (int i = 0; i < 100; i++) {
      temporary = 2 * i;
      out[i] = temporary;
    }
  }
  CHECK(temporary, 7);
  CHECK_EACH(i, n, out[i], 2 * i);
  return ok();
}
