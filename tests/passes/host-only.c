// A GPU can't call `getenv`.
// only: message
#include <stdlib.h>
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = *getenv("A");
}

// The pass changes:
// + message at line 6: a GPU can't run this call: `getenv` exists only on the host
