// Checks that kernels, routines and update share one device copy of a declared scalar, array, struct and pointer.
#include "../expect.h"

static int counts[53];
static int scale = 3;
static struct Shift {
  double by;
} shift = {0.5};
static double *values;
#pragma acc declare create(counts, values) copyin(scale, shift)

#pragma acc routine seq
static void record(int i) {
  counts[i] += scale;
  values[i] = counts[i] + shift.by;
}

int main(void) {
  values = malloc(53 * sizeof *values);
#pragma acc enter data create(values[0:53])
#pragma acc parallel loop
  for (int i = 0; i < 53; i++) counts[i] = i;
#pragma acc serial present(scale)
  scale *= 2;
#pragma acc parallel loop
  for (int i = 0; i < 53; i++) record(i);
#pragma acc update self(counts, scale)
#pragma acc exit data copyout(values[0:53])
  CHECK(scale, 6);
  CHECK_EACH(i, 53, counts[i], i + 6);
  CHECK_EACH(i, 53, values[i], i + 6.5);
  free(values);
  return ok();
}
