// An object tells the runtime its interface and its targets.
// only: @gangway_register( @gangway_interface
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = 1;
}

// The pass changes:
// +   call void @gangway_register(i64 7, i64 4)
// +   call void @gangway_interface_7()
// + declare void @gangway_register(i64, i64) #
// + declare void @gangway_interface_7() #
