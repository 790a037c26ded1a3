// Few planes would leave a GPU idle, so a launch with many points in them shares out the whole nest. Others keep their shape.
#include "../expect.h"

static void sweep(int planes, int side, int gangs) {
  int count = planes * side * side, *a = malloc(count * sizeof *a);
  long sum = 0;
#pragma acc parallel loop gang num_gangs(gangs) num_workers(8) vector_length(32) copyout(a[0 : count]) reduction(+ : sum) // info: the nest as written would leave threads idle
  for (int k = 0; k < planes; k++) {
    int base = 7 * k;
#pragma acc loop worker reduction(+ : sum)
    for (int j = 0; j < side; j++)
#pragma acc loop vector reduction(+ : sum)
      for (int i = 0; i < side; i++) sum += a[(k * side + j) * side + i] = base + 3 * j - i;
  }
  CHECK_EACH(at, count, a[at], 7 * (at / side / side) + 3 * (at / side % side) - at % side);
  CHECK(sum, 7L * count * (planes - 1) / 2 + 1L * count * (side - 1));
  free(a);
}

int main(void) {
  sweep(opaque(5), opaque(83), 5);
  sweep(5, 83, 2);
  sweep(3, 10, 3);
  return ok();
}
