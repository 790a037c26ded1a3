// A region's own locals go into registers.
// only: %own
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) { double own = i; a[i] = own; }
}

// The pass changes:
// -   %own = alloca double, align 8
// -   call void @llvm.lifetime.start.p0(ptr %own) #
// -   call void @llvm.memset.p0.i64(ptr align 1 %own, i8 0, i64 8, i1 false)
// -   store double %conv, ptr %own, align 8
// -   % = load double, ptr %own, align 8
// -   call void @llvm.lifetime.end.p0(ptr %own) #
