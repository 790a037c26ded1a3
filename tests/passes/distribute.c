// A launch with few rows gets a kernel for each of the callee's loops, and one that adds up the chunks' sums between them.
// view: tree
// only: [loop
static void normalise(long n, double *x) {
  double sum = 0;
  for (long i = 0; i < n; i++) sum += x[i];
  for (long i = 0; i < n; i++) x[i] /= sum;
}

void f(int rows, long n, double *restrict x) {
#pragma acc parallel loop present(x)
  for (int row = 0; row < rows; row++) normalise(n, x + row * n);
}

// The pass changes:
// +     [loop auto gang] Auto; reads ?; writes ?
// +     [loop auto gang] Auto; reads ? sum121 sum58; writes ? sum121 sum58
// +         [loop auto vector] Auto, reduces sum; reads ? sum121; writes sum121 sum58
// +     [loop auto gang] Auto; reads ? sum65; writes sum65
// +         [loop auto vector] Auto, reduces sum; reads ? sum65; writes sum65
// +     [loop auto gang] Auto; reads ?; writes ?
// +         [loop auto vector] Auto; reads ?; writes ?
