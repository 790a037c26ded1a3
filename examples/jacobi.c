// Solves Laplace's equation by Jacobi iteration: the temperature of a square plate with one hot edge.
//
// usage: jacobi [POINTS-A-SIDE [MOST-ITERATIONS]]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#ifdef _OPENACC
#include <openacc.h>
#endif

#define TOLERANCE 1e-4

// Sets each inner point of `to` to the mean of its neighbours in `from`, and returns the largest change.
static double sweep(long n, const double *restrict from, double *restrict to) {
  double change = 0;
#pragma acc parallel loop collapse(2) present(from[0:n * n], to[0:n * n]) reduction(max:change)
  for (long y = 1; y < n - 1; y++)
    for (long x = 1; x < n - 1; x++) {
      long at = y * n + x;
      to[at] = 0.25 * (from[at - n] + from[at - 1] + from[at + 1] + from[at + n]);
      change = fmax(change, fabs(to[at] - from[at]));
    }
  return change;
}

static const char *device(void) {
#ifdef _OPENACC
  acc_device_t type = acc_get_device_type();
  const char *name = acc_get_property_string(acc_get_device_num(type), type, acc_property_name);
  if (name) return name;
#endif
  return "host";
}

static double seconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
  long n = argc > 1 ? atol(argv[1]) : 2048, most = argc > 2 ? atol(argv[2]) : 500;
  if (n < 3 || n > 1000000 || most < 1) return fputs("usage: jacobi [POINTS-A-SIDE [MOST-ITERATIONS]]\n", stderr), 2;
  double *plate = calloc(n * n, sizeof *plate), *next = calloc(n * n, sizeof *next);
  if (!plate || !next) return fputs("out of memory\n", stderr), 1;
  for (long x = 0; x < n; x++) plate[x] = next[x] = 100;
  printf("%ld x %ld plate on %s\n", n, n, device());

  long iterations = 0;
  double change = INFINITY, took;
  // The grids cross to the device once, not at every sweep.
#pragma acc data copy(plate[0:n * n]) copyin(next[0:n * n])
  {
    double began = seconds();
    for (; iterations < most && change > TOLERANCE; iterations += 2) {
      sweep(n, plate, next);
      change = sweep(n, next, plate);
    }
    took = seconds() - began;
  }

  printf("%ld iterations, largest change %.6f, %.4f degrees beside the hot edge\n", iterations, change,
         plate[n + n / 2]);
  printf("%.3f s, %.3f ms an iteration, %.1f GB/s\n", took, 1e3 * took / iterations,
         2e-9 * sizeof *plate * n * n * iterations / took);
  free(plate), free(next);
  return 0;
}
