// A local of a loop's body is cleared where its life starts, so that no iteration seems to use the one before's.
// only: memset
void f(int n, const int *kinds, double *a) {
#pragma acc parallel loop present(kinds, a)
  for (int i = 0; i < n; i++) {
    double weight;
    if (kinds[i]) weight = 2;
    a[i] *= weight;
  }
}

// The pass changes:
// +   call void @llvm.memset.p0.i64(ptr align 1 %weight, i8 0, i64 8, i1 false)
// + declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #
