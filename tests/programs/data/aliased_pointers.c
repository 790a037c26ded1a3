// Checks that two pointers to the same mapped data see each other's stores within an iteration.
#include "../expect.h"

__attribute__((noinline)) static void step(int *a, int *b, int *out, int n) {
#pragma acc parallel loop present(a[0:n], b[0:n]) copyout(out[0:n])
  for (int i = 0; i < n; i++) {
    int before = b[i];
    a[i] = before + i;
    out[i] = b[i];
  }
}

int main(void) {
  int a[211] = {0}, out[211];
#pragma acc data copy(a)
  step(a, a, out, 211);
  CHECK_EACH(i, 211, out[i], i);
  return ok();
}
