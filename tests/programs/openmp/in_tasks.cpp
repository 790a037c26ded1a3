// A region in a host task finds the variables that the task shares or has copied.
// flags: -mp=gpu
#include "../expect.h"

enum { N = 100 };

static void fill(int *cells, int &sum, const int &step) {
  int own[N], first = 3;
#pragma omp task shared(own, cells, sum) firstprivate(first) depend(out:own)
#pragma omp target teams loop map(from:own) map(cells[0:N]) reduction(+:sum)
  for (int i = 0; i < N; i++) own[i] = first + step * i, sum += cells[i]++;
#pragma omp task shared(own) depend(inout:own)
#pragma acc parallel loop
  for (int i = 0; i < N; i++) own[i] += first;
#pragma omp taskwait
  CHECK_EACH(i, N, own[i], 6 + 2 * i);
}

struct Box {
  int items[N], factor = 5;
  void fill() {
#pragma omp task
#pragma omp target teams loop
    for (int i = 0; i < N; i++) items[i] = factor * i;
#pragma omp taskwait
  }
};

int main() {
  int cells[N], sum = 1;
  Box box;
  for (int i = 0; i < N; i++) cells[i] = i;
#pragma omp parallel num_threads(2)
#pragma omp single
  fill(cells, sum, 2), box.fill();
  CHECK(sum, 4951);
  CHECK_EACH(i, N, cells[i], i + 1);
  CHECK_EACH(i, N, box.items[i], 5 * i);
  return ok();
}
