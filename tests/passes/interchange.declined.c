// Each level reads the last one's neighbouring column. Nor can the loop after them join the one before it.
void f(int n, int levels, double (*restrict a)[4096], double *restrict b, double *restrict c) {
#pragma acc kernels present(a, b, c)
  {
    for (int k = 1; k < levels; k++)
      for (int i = 1; i < 4096; i++) a[k][i] = a[k - 1][i - 1]; // info: is not moved out around the code from line 5 on
    for (int i = 0; i < n; i++) b[i] = i;
    for (int i = 0; i < n; i++) c[i] = b[i + 1]; // info: is not fused with the one at line 7, as their counts may differ
  }
}
