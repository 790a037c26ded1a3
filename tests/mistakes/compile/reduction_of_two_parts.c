void bounds(const double *x, int n, double *range) {
#pragma acc parallel loop reduction(min:range[0]) reduction(max:range[1]) // error-here: two parts of `range`
  for (int i = 0; i < n; i++) {
    if (x[i] < range[0]) range[0] = x[i];
    if (x[i] > range[1]) range[1] = x[i];
  }
}
