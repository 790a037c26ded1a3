// A block that each iteration frees, and whose size the launch knows, becomes a local.
// only: malloc free alloca
#include <stdlib.h>
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    double *work = malloc(n * sizeof *work);
    work[i] = i;
    a[i] = work[(int)a[i]];
    free(work);
  }
}

// The pass changes:
// -   %call2 = call noalias ptr @malloc(i64 noundef %mul) #
// -   call void @free(ptr noundef %call2) #
// +   % = alloca i8, i64 %mul, align 16
