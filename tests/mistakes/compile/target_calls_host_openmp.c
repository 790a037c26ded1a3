// The stock compiler has already turned the function's directive into calls of the host's library.
// flags: -mp=gpu
#include <omp.h>

static void clear(int *row) {
#pragma omp parallel for // error-here: `parallel` is not supported in a function that `target` calls
  for (int i = 0; i < 9; i++) row[i] = 0;
}

int main(void) {
  int a[9][9];
#pragma omp target teams distribute
  for (int i = 0; i < 9; i++) {
    clear(a[i]);
    a[i][0] = omp_get_level(); // error-here: `omp_get_level` is not supported
  }
  return a[0][0];
}
