// The wait moves out of the loop, to just before the host could tell.
// only: gangway_compute gangway_catch_up
void report(void);
void f(int steps, double *a) {
  for (int step = 0; step < steps; step++) {
#pragma acc parallel loop present(a[0 : 64])
    for (int i = 0; i < 64; i++) a[i] += step;
  }
  report();
}

// The pass changes:
// -   call void @gangway_compute_region(ptr %acc.directive, ptr @gangway.region, ptr %acc.captures)
// +   call void @gangway_compute_ahead(ptr %acc.directive, ptr @gangway.region, ptr %acc.captures)
// +   call void @gangway_catch_up()
// + declare void @gangway_compute_ahead(ptr, ptr, ptr) #
// + declare void @gangway_catch_up() #
