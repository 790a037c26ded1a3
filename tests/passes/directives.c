// Each directive becomes a call of the runtime, and a region becomes a function.
// only: define @gangway_update( @gangway_compute
void f(int n, double *a) {
#pragma acc update device(a[0:n])
#pragma acc parallel loop present(a[0:n])
  for (int i = 0; i < n; i++) a[i] = 1;
}

// The pass changes:
// +   call void @gangway_update(ptr %acc.directive)
// +   call void @gangway_compute_region(ptr %acc.directive4, ptr @gangway.region, ptr %acc.captures)
// + declare void @gangway_update(ptr) #
// + declare void @gangway_compute_region(ptr, ptr, ptr) #
// + define void @f_5_0(ptr %, ptr %) #
