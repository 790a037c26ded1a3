// Checks that each gang changes its own firstprivate scalar, array, struct and section, and the host's stay as they were.
#include "../expect.h"

struct Settings {
  char tag;
  double weights[3];
};

int main(void) {
  int scalar = 1, implicit = 2, array[5] = {1, 2, 3, 4, 5}, *heap = calloc(41, sizeof *heap), sum = 0;
  struct Settings settings = {7, {10, 20, 30}};
#pragma acc parallel num_gangs(19) vector_length(64) firstprivate(scalar, array, settings, heap[0:41]) reduction(+:sum)
  {
    scalar += 10, implicit += 10, array[4] += 10, settings.weights[1] += settings.tag;
#pragma acc loop vector
    for (int i = 0; i < 41; i++) heap[i] += scalar + array[4];
    sum += scalar + implicit + array[0] + (int)settings.weights[1] + heap[40];
  }
  CHECK(sum, 19 * (11 + 12 + 1 + 27 + 26));
  CHECK(scalar, 1);
  CHECK(implicit, 2);
  CHECK(array[4], 5);
  CHECK(settings.weights[1], 20);
  CHECK(heap[40], 0);
  free(heap);
  return ok();
}
