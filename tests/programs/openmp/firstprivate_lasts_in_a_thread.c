// A thread keeps its copy from one iteration to the next, though only some of them set it.
// flags: -mp=gpu
#include "../expect.h"

int main(void) {
  enum { N = 1000 };
  int marks[N] = {[0] = 5, [600] = 9}, seen[N], last = -1;
#pragma omp target teams distribute parallel for firstprivate(last) num_teams(1) num_threads(1) map(from : seen)
  for (int i = 0; i < N; i++) {
    if (marks[i]) last = marks[i];
    seen[i] = last;
  }
  CHECK_EACH(i, N, seen[i], i < 600 ? 5 : 9);

  // Each of four threads counts its own iterations.
#pragma omp target teams distribute map(from : seen)
  for (int block = 0; block < 4; block++) {
    int count = 0;
#pragma omp parallel for firstprivate(count) num_threads(4) schedule(static)
    for (int i = 0; i < 16; i++) seen[16 * block + i] = count++;
  }
  CHECK_EACH(i, 64, seen[i], i % 4);
  int count = 10;
#pragma omp target parallel for firstprivate(count) num_threads(4) schedule(static, 1) map(from : seen)
  for (int i = 0; i < 16; i++) seen[i] = count++;
  CHECK_EACH(i, 16, seen[i], 10 + i / 4);
  return ok();
}
