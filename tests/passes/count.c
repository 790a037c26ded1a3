// A loop is counted, unless it can end early.
// view: tree
void f(int n, double *restrict a) {
#pragma acc kernels
  {
    for (int i = 0; i < n; i += 2) a[i] = 1;
    for (int i = 0; i < n; i++)
      if (a[i]++ == 0) break;
  }
}

// The pass changes:
// -     loop at line 6; writes a
// +     counted loop at line 6; writes a
// + obstacle at line 7: a jump or a second condition at line 8 can end it early
