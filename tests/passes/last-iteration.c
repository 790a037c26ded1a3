// `lastprivate` asks whether an iteration is the last, which the count of the loop answers.
// flags: -mp=gpu
// only: last icmp
void f(int *a, int n) {
  int t;
#pragma omp target teams distribute parallel for lastprivate(t) map(a[0:n], t)
  for (int i = 0; i < n; i++) t = a[i];
  a[0] = t;
}

// The pass changes:
// -   % = call i1 (...) @__gangway_last(i32 %)
// +   % = icmp eq i32 %i.0, %
