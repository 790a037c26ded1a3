// The cores can't reduce a quadruple real.
// targets: multicore
// only: message
__float128 f(int n, __float128 *a) {
  __float128 sum = 0;
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < n; i++) sum += a[i];
  return sum;
}

// The pass changes:
// + message at line 6: `sum` is a bfloat16 or a quadruple real, which can't be reduced
