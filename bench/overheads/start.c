// The time from the start of a program of 150 kernels to the end of its first region.
#include "../bench.h"
#include "many.h"

#define KERNEL(n)                                          \
  void kernel##n(double *a) {                              \
    _Pragma("acc parallel loop copy(a[0 : N])")            \
    for (int i = 0; i < N; i++) a[i] = BODY(a[i], n);      \
  }
MANY

int main(void) {
  double *a = noisy(N, 1), began = now_ms();
  kernel100(a);
  report("start", now_ms() - began, checksum(a, N));
}
