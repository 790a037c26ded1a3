// A reduction would change what these loops decide by their running values, so none is offered.
void f(int n, int m, const double *restrict x, int *restrict marks, int *restrict places) {
#pragma acc parallel loop present(x, marks, places)
  for (int j = 0; j < m; j++) {
    double sum = 0, most = 0;
    int best = 0;
    for (int i = 0; i < n; i++) // info: to lift it, compute each `sum` from the counter
      if ((sum += x[j * n + i]) > 1) marks[j * n + i] = 1;
    for (int i = 0; i < n; i++) // info: to lift it, compute each `most` from the counter
      if (x[j * n + i] > most) most = x[j * n + i], best = i;
    places[j] = best;
  }
}
