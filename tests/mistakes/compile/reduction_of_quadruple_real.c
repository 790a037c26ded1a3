// targets: multicore
__float128 total(const __float128 *a, int n) {
  __float128 sum = 0;
#pragma acc parallel loop reduction(+:sum) // error-here: quadruple
  for (int i = 0; i < n; i++) sum += a[i];
  return sum;
}
