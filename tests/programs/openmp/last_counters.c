// After `simd` and `loop`, a counter that is declared outside has its last value.
// flags: -mp=gpu
#include "../expect.h"

int main(void) {
  int i = -1, j = -1, k = -1, row = -1, column = -1, unmapped = -1, a[64], ends[4];
#pragma omp target teams distribute parallel for simd map(i) map(from : a)
  for (i = 0; i < 64; i++) a[i] = i;
#pragma omp target teams loop map(j) map(from : a)
  for (j = 63; j > 4; j -= 2) a[j] = j;
  CHECK(i, 64);
  CHECK(j, 3);
#pragma omp target map(k, row, column) map(from : a, ends)
  {
#pragma omp simd
    for (k = 0; k < 50; k++) a[k] = k;
#pragma omp parallel for simd collapse(2)
    for (row = 0; row < 4; row++)
      for (column = 0; column < 8; column++) a[8 * row + column] = k;
#pragma omp parallel for simd
    for (unmapped = 0; unmapped < 20; unmapped++) a[unmapped]++;
    ends[0] = unmapped;
  }
  CHECK(k, 50);
  CHECK(row, 4);
  CHECK(column, 8);
  CHECK(ends[0], 20);
#pragma omp target teams distribute map(from : a, ends)
  for (int block = 0; block < 4; block++) {
    int place;
#pragma omp parallel for simd
    for (place = 0; place < 10 + block; place++) a[16 * block + place] = place;
    ends[block] = place;
  }
  CHECK_EACH(block, 4, ends[block], 10 + block);
  return ok();
}
