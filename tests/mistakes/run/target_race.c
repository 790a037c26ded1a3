// Iterations update the same elements, with no `atomic` or `reduction`.
// flags: -mp=gpu
int main(void) {
  int bins[4] = {0};
#pragma omp target teams distribute parallel for map(bins)
  for (int i = 0; i < 1000; i++) bins[i % 4 * (i % 3 > 0)] += i; // error-here: race
  return bins[0] == 0;
}
