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
  return ok();
}
