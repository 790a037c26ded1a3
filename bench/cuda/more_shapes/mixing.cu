// One thread for each column, down and up again, with the pivot and the last level in registers.
#include "twin.cuh"

__global__ void mix(long columns, int levels, const double *__restrict__ tracer, const double *__restrict__ diffusivity,
                    double *__restrict__ factor, double *__restrict__ mixed) {
  long at = blockIdx.x * 128l + threadIdx.x;
  if (at >= columns) return;
  double above = diffusivity[at], pivot = 1 / (1 + above), last = mixed[at] = tracer[at] * pivot;
#pragma unroll 4
  for (int k = 1; k < levels; k++) {
    at += columns;
    double here = diffusivity[at], own = factor[at] = -above * pivot;
    pivot = 1 / (1 + here + above * (1 + own));
    last = mixed[at] = (tracer[at] + above * last) * pivot;
    above = here;
  }
#pragma unroll 4
  for (int k = 1; k < levels; k++, at -= columns) last = mixed[at - columns] -= factor[at] * last;
}

int main(int argc, char **argv) {
  int levels = SIZE(75, 40);
  long columns = SIZE(720 * 511, 180 * 120), all = columns * levels;
  double ms, *first = noisy(all, 0), *tracer = to_device(first, all), *diffusivity = to_device(noisy(all, 1), all);
  double *factor = to_device(first, all), *mixed = to_device(first, all);
  MEASURE(ms, (mix<<<blocks(columns, 128), 128>>>(columns, levels, tracer, diffusivity, factor, mixed), finish()));
  report("mixing", ms, checksum(to_host(mixed, all), all));
}
