// Smooths a signal with no data region, which `gangway profile` points out.
//
// usage: smooth [POINTS [STEPS]]
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000000;
  int steps = argc > 2 ? atoi(argv[2]) : 20;
  if (n < 3) return fputs("too few points\n", stderr), 2;
  double *u = malloc(n * sizeof *u), *v = malloc(n * sizeof *v);
  double *weight = malloc(n * sizeof *weight);
  if (!u || !v || !weight) return fputs("out of memory\n", stderr), 1;
  for (int i = 0; i < n; i++) u[i] = i % 100, weight[i] = 0.1 * (i % 4);

  for (int step = 0; step < steps; step++) {
#pragma acc parallel loop copyin(u[:n], weight[:n]) copyout(v[:n])
    for (int i = 0; i < n; i++) {
      double left = u[i > 0 ? i - 1 : i], right = u[i < n - 1 ? i + 1 : i];
      v[i] = u[i] + weight[i] * (left - 2 * u[i] + right);
    }
#pragma acc parallel loop copyin(v[:n]) copyout(u[:n])
    for (int i = 0; i < n; i++) u[i] = v[i];
  }

  double sum = 0, top = 0;
#pragma acc data copyin(u[:n]) copy(sum, top)
  {
#pragma acc parallel loop reduction(+:sum) async(1)
    for (int i = 0; i < n; i++) sum += u[i];
#pragma acc parallel loop reduction(max:top) async(2)
    for (int i = 0; i < n; i++) top = u[i] > top ? u[i] : top;
#pragma acc wait
  }
  printf("mean %.3f, top %.3f\n", sum / n, top);
  free(u), free(v), free(weight);
  return 0;
}
