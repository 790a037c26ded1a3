// A static local of device code has a copy on the device, which starts with the initialiser and keeps its value.
// flags: -mp=gpu
// targets: check gpu
// check: allow=stale
#include "../expect.h"

static int implied(void) {
  static int counts[2] = {20, 30};
  return ++counts[0] + counts[1];
}

#pragma omp declare target
int stated(void) {
  static int count = 10;
  return ++count;
}
#pragma omp end declare target

static int pointed(int step) {
  static int count = 40;
  return count += step;
}

// A pointer could lead here too, but only the host calls it.
static int maps_its_own(int value) {
  static int data[1];
  data[0] = value;
#pragma omp target map(data)
  data[0] *= 2;
  return data[0];
}

int (*volatile for_device)(int) = pointed, (*volatile for_host)(int) = maps_its_own;

static int inside(int on_device) {
  int result;
#pragma omp target map(from : result) if (on_device)
  {
    static int count = 60;
    result = ++count;
  }
  return result;
}

int main(void) {
  int got[3], (*step)(int) = for_device;
  stated(), implied(), pointed(1);
  for (int round = 1; round <= 2; round++) {
#pragma omp target map(from : got) firstprivate(step)
    got[0] = stated(), got[1] = implied(), got[2] = step(1);
    CHECK(got[0], 10 + round);
    CHECK(got[1], 50 + round);
    CHECK(got[2], 40 + round);
    CHECK(for_host(round), 2 * round);
  }
  CHECK(stated(), 12);
  CHECK(implied(), 52);
  CHECK(pointed(1), 42);
  CHECK(inside(1), 61);
  CHECK(inside(0), 61);
  CHECK(inside(1), 62);
  return ok();
}
