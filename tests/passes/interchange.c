// The two loops over columns become one, around the loop over levels.
// view: tree
void f(int n, int levels, const double *restrict a, double *restrict flux) {
#pragma acc parallel present(a, flux) num_gangs(1)
  {
#pragma acc loop vector
    for (int i = 0; i < n; i++) flux[i] = 0;
    for (int k = 0; k < levels; k++) {
#pragma acc loop vector
      for (int i = 0; i < n; i++) flux[i] += a[k * n + i];
    }
  }
}

// The pass changes:
// -   [loop vector] Independent; writes flux
// -     counted loop at line 7; writes flux
// +   [loop vector] Independent; reads a flux; writes flux
// +     counted loop at line 7; reads a flux; writes flux
// -   [no directive] Undirected; reads a flux; writes flux
// -     counted loop at line 8; reads a flux; writes flux
// -       [loop vector] Independent; reads a flux; writes flux
// -         counted loop at line 10; reads a flux; writes flux
// +       [no directive] Undirected; reads a flux; writes flux
// +         counted loop at line 8; reads a flux; writes flux
