// A GPU can't call `getenv`.
// only: message
#include <stdlib.h>
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = *getenv("A");
}
