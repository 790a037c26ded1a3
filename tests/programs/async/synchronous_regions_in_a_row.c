// A GPU's host doesn't wait between these regions, and batches the longer runs. It must see each result when it asks.
// flags: -mp=gpu
#include "../expect.h"

enum { N = 1000 };
static int a[N], b[N];

static void add(int amount) {
#pragma acc parallel loop present(a)
  for (int i = 0; i < N; i++) a[i] += amount + i % 2;
}

int main(void) {
  int wanted = 0, steps = opaque(3000);
#pragma acc data copy(a, b)
  {
    for (int step = 0; step < steps; step++) {
      add(step % 5), wanted += step % 5;
      if (step % 1400 != 1399) continue;
      int least = 1 << 30;
#pragma acc parallel loop present(a) reduction(min : least)
      for (int i = 0; i < N; i++) least = a[i] < least ? a[i] : least;
      CHECK(least, wanted);
#pragma acc parallel loop present(a, b) async(1)
      for (int i = 0; i < N; i++) b[i] = a[i];
#pragma acc update self(b) wait(1)
      CHECK(b[0], wanted);
    }
    for (int step = 0; step < steps; step++) {
#pragma omp target teams loop nowait
      for (int i = 0; i < N; i++) a[i] += 2;
#pragma omp taskwait
      if (step == 2) break;
    }
    for (int step = 0; step < steps; step++) {
#pragma omp target teams loop nowait
      for (int i = 0; i < N; i++) {
#pragma omp atomic
        a[i]++;
      }
    }
#pragma omp taskwait
  }
  CHECK_EACH(i, N, a[i], wanted + steps * (1 + i % 2) + 6);
  return ok();
}
