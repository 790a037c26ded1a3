// Checks that a device calls what `bind` names, and that the host and its cores call the original.
#include <math.h>
#include <openacc.h>

#include "../expect.h"

typedef struct { double part[5]; } Big;

#pragma acc routine seq nohost
static inline int twice(int x) { return 2 * x; }

#pragma acc routine seq bind(twice)
int by_name(int x) { return x; }

int by_string(int x);
#pragma acc routine(by_string) seq bind("later")
int by_string(int x) { return x; }

#pragma acc routine seq device_type(host) bind(twice) device_type(nvidia) bind(later) device_type(radeon) bind(absent)
static int by_type(int x) { return x; }

#pragma acc routine seq bind("sqrt")
static double by_library(double x) { return x; }

#pragma acc routine seq bind(device_big)
static Big big(Big in, char step) {
  if (getenv("NO_DEVICE_HAS_THIS_FUNCTION")) step = 0;
  return in.part[4] += step, in;
}

static Big device_big(Big in, char step) { return in.part[4] -= step, in; }
int later(int x) { return 3 * x; }
static int indirectly(int x) { return by_name(x); }

int main(void) {
  int got[6], on_device = acc_get_device_type() != acc_device_host;
  Big start = {{0, 0, 0, 0, 10}};
#pragma acc serial
  {
    got[0] = by_name(1), got[1] = by_string(1), got[2] = by_type(1), got[3] = indirectly(1);
    got[4] = by_library(16), got[5] = big(start, -3).part[4];
  }
  int bound[] = {2, 3, 3, 2, 4, 13}, original[] = {1, 1, 1, 1, 16, 7};
  CHECK_EACH(i, 6, got[i], on_device ? bound[i] : original[i]);
  CHECK(by_name(1) + by_string(1) + by_type(1) + big(start, 1).part[4] + start.part[4], 24);
  return ok();
}
