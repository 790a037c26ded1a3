// Normalises a few long signals. The loop over them is short, and nearly all of the parallelism is in the functions that it calls.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void window(int n, const double *signal, double *weighted) {
  for (int i = 0; i < n; i++) weighted[i] = signal[i] * sin(M_PI * i / n);
}

static double power(int n, const double *weighted) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += weighted[i] * weighted[i];
  return sum;
}

static void normalise(int n, double *signal) {
  double weighted[n];
  window(n, signal, weighted);
  double scale = 1 / sqrt(power(n, weighted));
  for (int i = 0; i < n; i++) signal[i] = scale * weighted[i];
}

int main(int argc, char **argv) {
  int signals = 8, n = argc > 1 ? atoi(argv[1]) : 50000;
  double *all = malloc(sizeof *all * signals * n);
  for (int i = 0; i < signals * n; i++) all[i] = i % 7;
#pragma acc kernels copy(all[0:signals * n])
  for (int each = 0; each < signals; each++) normalise(n, all + each * n);
  printf("power %.4f\n", power(signals * n, all));
  free(all);
}
