// A local array that is only written goes.
// only: unread store
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) { double unread[8]; unread[i % 8] = a[i]; a[i] = 1; }
}

// The pass changes:
// -   %unread = alloca [8 x double], align 16
// -   call void @llvm.lifetime.start.p0(ptr %unread) #
// -   %arrayidx3 = getelementptr inbounds [8 x double], ptr %unread, i64 0, i64 %idxprom2
// -   store double %, ptr %arrayidx3, align 8
// -   call void @llvm.lifetime.end.p0(ptr %unread) #
