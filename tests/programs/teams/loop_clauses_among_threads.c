// `lastprivate`, `linear` and `scan` work on loops that a team's threads share.
// flags: -mp=gpu
#include "../expect.h"

int main(void) {
  int a[300], last = 0, even = 0, sum = 0;
#pragma omp target teams num_teams(1) map(a, last, even, sum)
#pragma omp parallel num_threads(50)
  {
#pragma omp for lastprivate(last) collapse(2) schedule(dynamic, 7)
    for (int i = 0; i < 30; i++)
      for (int j = 0; j < 10; j++) a[i * 10 + j] = i, last = i * j;
#pragma omp for linear(even:2)
    for (int i = 0; i < 300; i++) a[i] += even, even += 2;
#pragma omp for reduction(inscan, +:sum)
    for (int i = 0; i < 300; i++) {
      sum += 1;
#pragma omp scan inclusive(sum)
      a[i] += sum;
    }
  }
  CHECK(last, 29 * 9);
  CHECK(even, 600);
  CHECK(sum, 300);
  CHECK_EACH(i, 300, a[i], i / 10 + 2 * i + i + 1);
  return ok();
}
