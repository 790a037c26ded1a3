// A recurrence along each row gets a version that stages the rows.
// view: tree
void f(int rows, int n, const double *restrict x, double *restrict y) {
#pragma acc parallel loop present(x, y)
  for (int j = 0; j < rows; j++)
    for (int i = 1; i < n; i++) y[j * n + i] = y[j * n + i - 1] * x[j * n + i];
}

// The pass changes:
// + f_4_0_staged; reads ?; writes ?
// +   [loop] Independent; reads ?; writes ?
// +     counted loop at line 5; reads ?; writes ?
// +       loop at line 6; reads ?; writes ?
// +         statements; reads ?; writes ?
