// With long outer loops, each thread is better off running the inner one itself.
// view: tree
// only: _wide [
void f(int n, int m, double *restrict a, double *restrict b, double *restrict c) {
#pragma acc parallel loop collapse(2) present(a, b, c)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
#pragma acc loop reduction(+:sum)
      for (int k = 0; k < m; k++) sum += a[i * m + k] * b[j * m + k];
      c[i * n + j] = sum;
    }
}

// The pass changes:
// + f_5_0_wide; reads ? sum1 sum3; writes ? sum1 sum3
// +   [loop collapse(2)] Independent; reads ? sum1 sum3; writes ? sum1 sum3
// +         [loop reduction(+:sum)] Independent, reduces sum; reads ? sum3; writes sum1 sum3
