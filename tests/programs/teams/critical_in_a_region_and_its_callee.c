// A `critical` in a region excludes one of the same name in a function that the region calls.
// flags: -mp=gpu
#include <omp.h>

#include "../expect.h"

static void add(int *count) {
#pragma omp critical
  *count += 2;
}

int main(void) {
  int count = 0;
#pragma omp target teams num_teams(3) map(count)
#pragma omp parallel num_threads(50)
  if (omp_get_thread_num() % 2) {
    add(&count);
  } else {
#pragma omp critical
    count += 1;
  }
  CHECK(count, 3 * 75);
  return ok();
}
