// What the body of a loop assigns to its counter lasts for that iteration, as with other compilers.
// flags: -mp=gpu
#include "../expect.h"

int main(void) {
  int a[100], b[10][10];
#pragma omp target teams distribute parallel for map(from:a)
  for (int i = 0; i < 100; i++) {
    i = -i;
    a[-i] = i;
  }
#pragma omp target teams distribute parallel for collapse(2) map(from:b)
  for (int i = 0; i < 10; i++)
    for (int j = 0; j < 10; j++) {
      i += 100, j *= 2;
      b[i - 100][j / 2] = i + j;
    }
  CHECK_EACH(i, 100, a[i], -i);
  CHECK_EACH(i, 100, b[i / 10][i % 10], 100 + i / 10 + i % 10 * 2);
  return ok();
}
