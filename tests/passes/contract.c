// `t` is read only where its iteration has written it. `u` is read one element back.
// view: tree
void f(int n, double (*restrict y)[64]) {
#pragma acc parallel loop gang present(y)
  for (int j = 0; j < n; j++) {
    double t[64], u[65] = {0};
#pragma acc loop vector
    for (int i = 0; i < 64; i++) t[i] = 2 * y[j][i], u[i + 1] = y[j][i];
#pragma acc loop vector
    for (int i = 0; i < 64; i++) y[j][i] = t[i] * t[i];
#pragma acc loop vector
    for (int i = 0; i < 64; i++) y[j][i] += u[i];
  }
}

// The pass changes:
// - f_4_0; reads n t u y; writes t u y
// + f_4_0; reads n u y; writes u y
// -   [loop gang] Independent; reads t u y; writes t u y
// -     counted loop at line 5; reads t u y; writes t u y
// +   [loop gang] Independent; reads u y; writes u y
// +     counted loop at line 5; reads u y; writes u y
// -       [loop vector] Independent; reads t y; writes t u y
// -         counted loop at line 8; reads t y; writes t u y
// -           statements; reads t y; writes t u y
// +       [loop vector] Independent; reads y; writes u y
// +         counted loop at line 8; reads y; writes u y
// +           statements; reads y; writes u y
