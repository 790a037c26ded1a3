// Results that were left on the device say nothing about the next variable at their address.
#include <stdio.h>
#include <stdlib.h>

static double scratch_sum(double *work) {
  double sum = 0;
#pragma acc parallel loop create(work[0:64]) reduction(+:sum)
  for (int i = 0; i < 64; i++) work[i] = i + 1, sum += work[i];
  return sum;
}

__attribute__((noinline)) static double on_stack(void) {
  double work[64] = {0};
  return scratch_sum(work);
}

__attribute__((noinline)) static double parse(void) {
  double values[64], sum = 0;
  for (int i = 0; i < 64; i++) sscanf("0", "%lf", &values[i]), sum += values[i];
  return sum;
}

int main(void) {
  double sum = on_stack() + parse(), *work = calloc(64, sizeof *work);
  sum += scratch_sum(work);
  free(work);
  work = calloc(64, sizeof *work);
  if (sum + work[5] == 2 * 2080) puts("ok");
  free(work);
}
