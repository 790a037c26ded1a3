// The outer loop gets the gangs, and the inner one the lanes.
// view: tree
void f(int n, double (*restrict a)[1000], double *restrict sums) {
#pragma acc parallel loop gang present(a, sums)
  for (int i = 0; i < n; i++) {
    double sum = 0;
#pragma acc loop vector reduction(+:sum)
    for (int j = 0; j < 1000; j++) sum += a[i][j];
    sums[i] = sum;
  }
}

// The pass changes:
// + f:
// +       4, Generating implicit firstprivate(n)
// +          Generating NVIDIA GPU code
// +          5, #pragma acc loop gang /* blockIdx.x */
// +          8, #pragma acc loop vector(128) /* threadIdx.x */
// +             Generating reduction(+:sum)
// +       5, Loop is parallelizable
// +       8, Loop is parallelizable
// +          Loop runs 4 iterations at once in each lane, to keep more loads in flight
