// Checks that kernels which print, allocate or need a large stack can turn up late in a run of plain ones, and that a
// run which nobody waits for still ends before the program does.
// targets: check gpu
// output: step 777
// output: last
#include "../expect.h"

enum { N = 33, STEPS = 1000 };

#pragma acc routine seq
static int paths(int depth) { return depth < 2 ? 1 : paths(depth - 1) + paths(depth - 2); }

int main(void) {
  static int a[N];
#pragma acc enter data copyin(a)
  // The first pass loads the kernels, which is slow enough to end a run.
  for (int pass = 0; pass < 2; pass++)
    for (int step = 0; step < STEPS; step++) {
#pragma acc parallel loop present(a) async(1)
      for (int i = 0; i < N; i++) a[i]++;
      if (step == 777) {
#pragma acc serial async(1)
        if (pass) printf("step %d\n", step);
      }
      if (step % 100 == 50) {
#pragma acc parallel loop present(a) async(1)
        for (int i = 0; i < N; i++) {
          volatile int *cell = malloc(sizeof(int));
          *cell = 2;
          a[i] += *cell;
          free((void *)cell);
        }
      }
      if (step == 900) {
#pragma acc parallel loop present(a) async(1)
        for (int i = 0; i < N; i++) a[i] += paths(i % 2 + 4);
      }
    }
#pragma acc update self(a) wait(1)
  CHECK_EACH(i, N, a[i], 2 * (STEPS + 20 + (i % 2 ? 8 : 5)));
  for (int step = 0; step < 210; step++) {
#pragma acc serial async(1)
    if (step == 209) printf("last\n");
  }
  return ok();
}
