// A team's threads share sections, run tasks, take locks and hand a private value to each other.
// flags: -mp=gpu
#include <omp.h>

#include "../expect.h"

int main(void) {
  int parts[3] = {0}, count = 0, sum = 0, order[50], next = 0;
#pragma omp target map(parts, count, sum, order, next)
  {
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(40)
    {
      int own;
#pragma omp sections
      {
        parts[0] += 1;
#pragma omp section
        parts[1] += 2;
      }
#pragma omp single copyprivate(own)
      {
        own = 7;
#pragma omp task
        parts[2] = 3;
#pragma omp taskwait
      }
      omp_set_lock(&lock);
      count++;
      omp_unset_lock(&lock);
#pragma omp critical(named)
      sum += own;
#pragma omp for ordered
      for (int i = 0; i < 50; i++) {
#pragma omp ordered
        order[next++] = i;
      }
    }
  }
  CHECK_EACH(i, 3, parts[i], i + 1);
  CHECK(count, 40);
  CHECK(sum, 280);
  CHECK_EACH(i, 50, order[i], i);
  return ok();
}
