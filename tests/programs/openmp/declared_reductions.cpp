// Declared reductions start each copy with their initialiser, at every level and for arrays and large records.
// flags: -mp=gpu
#include "../expect.h"

struct Box {
  double low[3] = {1e9, 1e9, 1e9}, high[3] = {-1e9, -1e9, -1e9};
  void take(const Box &other) {
    for (int k = 0; k < 3; k++) {
      if (other.low[k] < low[k]) low[k] = other.low[k];
      if (other.high[k] > high[k]) high[k] = other.high[k];
    }
  }
};
#pragma omp declare reduction(hull:Box:omp_out.take(omp_in))
#pragma omp declare reduction(lower:int:omp_out = omp_in < omp_out ? omp_in : omp_out) initializer(omp_priv = omp_orig)

int main() {
  Box all;
  int least[4] = {8, 50, 50, 50}, rows[20];
#pragma omp target teams distribute parallel for reduction(hull:all) reduction(lower:least)
  for (int i = 0; i < 5000; i++) {
    Box one;
    for (int k = 0; k < 3; k++) one.low[k] = one.high[k] = 5 + i * (k + 1);
    all.take(one);
    if (10 + i < least[i % 4]) least[i % 4] = 10 + i;
  }
  CHECK_EACH(k, 3, all.low[k], 5);
  CHECK_EACH(k, 3, all.high[k], 5 + 4999 * (k + 1));
  CHECK_EACH(k, 4, least[k], k == 0 ? 8 : 10 + k);

#pragma omp target teams distribute map(from:rows)
  for (int i = 0; i < 20; i++) {
    int row = 1000;
#pragma omp parallel for reduction(lower:row)
    for (int j = 0; j < 300; j++) row = 400 + i - j < row ? 400 + i - j : row;
    rows[i] = row;
  }
  CHECK_EACH(i, 20, rows[i], 101 + i);
  return ok();
}
