// A sum into a variable of a data clause becomes a reduction.
// view: tree
int f(int n, int *restrict a) {
  int sum = 0;
#pragma acc kernels copy(sum)
  for (int i = 0; i < n; i++) sum += a[i];
  return sum;
}

// The pass changes:
// -   [no directive] Undirected; reads a sum; writes sum
// +   [no directive] Undirected, reduces sum; reads a sum; writes sum
