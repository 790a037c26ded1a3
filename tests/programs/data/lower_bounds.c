// Checks sections that start above zero, omit a bound, or are empty, on a construct and on a region around it.
#include "../expect.h"

int main(void) {
  int low = opaque(37), n = opaque(101), *heap = calloc(200, sizeof *heap), *null = NULL, stack[200] = {0};
#pragma acc parallel loop copy(heap[low:n], stack[low:])
  for (int i = low; i < low + n; i++) heap[i] += 1, stack[i] += 1;
#pragma acc data copy(heap[low:n], stack[low:n])
  {
#pragma acc parallel loop
    for (int i = low; i < low + n; i++) heap[i] += 10, stack[i] += 10;
#pragma acc parallel loop present(heap[low + 5:3], stack[low + 5:3])
    for (int i = low + 5; i < low + 8; i++) heap[i] += 100, stack[i] += 100;
  }
#pragma acc parallel loop copy(heap[:low], stack[:low], null[0:n - 101])
  for (int i = 0; i < low; i++) heap[i] = stack[i] = null ? null[i] : -1;
  CHECK_EACH(i, 200, heap[i], i < low ? -1 : i < low + n ? 11 + 100 * (i >= 42 && i < 45) : 0);
  CHECK_EACH(i, 200, stack[i], heap[i]);
  free(heap);
  return ok();
}
