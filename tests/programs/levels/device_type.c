// Each target gets the sizes and the schedule of the most specific `device_type` that names it.
// targets: multicore check gpu
#include <openacc.h>
#include <stdio.h>

#define CHECK(test) if (!(test)) return printf("line %d\n", __LINE__), 1

int main(int argc, char **argv) {
  int on_gpu = acc_get_device_type() == acc_device_nvidia, gangs = 0, grid[9][11] = {}, order[64] = {};
#pragma acc parallel reduction(+:gangs) num_gangs(2) device_type(NVIDIA) num_gangs(argc + 4) dtype(radeon) num_gangs(9)
  gangs++;
  CHECK(gangs == (on_gpu ? 5 : 2));
#pragma acc parallel reduction(+:gangs) dtype(*) num_gangs(10) dtype(host) num_gangs(20) dtype(multicore) num_gangs(30)
  gangs++;
  CHECK(gangs == (on_gpu ? 15 : 32));

#pragma acc parallel loop device_type(nvidia) collapse(2) vector_length(64) device_type(multicore) gang
  for (int i = 0; i < 9; i++) // info: vector(64) collapse(2)
    for (int j = 0; j < 11; j++) grid[i][j] += i * j;
#pragma acc kernels loop device_type(nvidia) independent tile(4, *) device_type(*) seq
  for (int i = 0; i < 9; i++)
    for (int j = 0; j < 11; j++) grid[i][j] += 1;
  for (int i = 0; i < 9; i++)
    for (int j = 0; j < 11; j++) CHECK(grid[i][j] == i * j + 1);

#pragma acc parallel loop device_type(nvidia, multicore) seq
  for (int i = 1; i < 64; i++) order[i] = order[i - 1] + 1;
  CHECK(order[63] == 63);
  puts("ok");
}
