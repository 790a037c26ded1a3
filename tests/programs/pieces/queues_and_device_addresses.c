// Pieces that were placed on two queues are joined, and a device address that the host has taken stays good.
#include <openacc.h>
#include <stdint.h>
#include "../expect.h"

static double grid[8][8];
static struct { int n; double buffer[16]; } record;

int main(void) {
  double *p = calloc(100, sizeof *p), *device;
  p[95] = 2;
#pragma acc enter data copyin(p[0:10]) async(1)
#pragma acc enter data copyin(p[90:10]) async(2)
#pragma acc parallel loop async(1) wait(2)
  for (int i = 0; i < 10; i++) p[i] = p[90 + i];
#pragma acc exit data copyout(p[0:10]) delete(p[90:10]) async(1)
#pragma acc wait
  CHECK(p[5], 2);

  p[95] = 6;
#pragma acc data copy(p[0:10], p[90:10])
  {
#pragma acc host_data use_device(p)
    device = p;
#pragma acc parallel loop
    for (int i = 0; i < 10; i++) p[i] = p[90 + i];
#pragma acc serial deviceptr(device)
    device[5] += 1;
  }
  CHECK(p[5], 7);

#pragma acc data copy(grid, record)
  {
    uintptr_t number;
#pragma acc host_data use_device(grid, record.buffer)
    {
      struct { double *start; } box = {record.buffer};
      number = (uintptr_t)&grid[2][1], device = box.start;
    }
    CHECK((void *)number == acc_deviceptr(&grid[2][1]), 1), CHECK(device == acc_deviceptr(record.buffer), 1);
  }
  free(p);
  return ok();
}
