// The value that the last iteration leaves is computed after the loop, which then carries nothing.
// only: last mul select
int f(int n, double *restrict a) {
  int last = 0;
#pragma acc kernels
  for (int i = 0; i < n; i++) { last = 3 * i; a[i] = last; }
  return last;
}

// The pass changes:
// -   %last.0 = phi i32 [ %, % ], [ %mul, %for.body ]
// -   store i32 %last.0, ptr %, align 4
// +   % = mul i32 %, 1
// +   % = mul nsw i32 3, %
// +   %last = select i1 %, i32 %, i32 %
// +   store i32 %last, ptr %, align 4
