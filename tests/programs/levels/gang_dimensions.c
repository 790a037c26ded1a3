// Each dimension shares its own loop, and repeats what lies outside it.
// targets: multicore check gpu
#include <stdio.h>

#define CHECK(test) if (!(test)) return printf("line %d\n", __LINE__), 1
enum { X = 45, Y = 7, Z = 5 };
static int cube[Z][Y][X], planes[Z], rows[Z][Y], line[X];

#pragma acc routine gang(dim:2)
static void plane(int (*cells)[X]) {
#pragma acc loop gang(dim:2)
  for (int y = 0; y < Y; y++)
#pragma acc loop gang(dim:1) vector
    for (int x = 0; x < X; x++) cells[y][x] += 10;
}

int main(int argc, char **argv) {
#pragma acc parallel num_gangs(4, 3, argc + 1)
#pragma acc loop gang(dim:3)
  for (int z = 0; z < Z; z++) { // info: loop gang(dim:3)
#pragma acc atomic
    planes[z]++;
#pragma acc loop gang(dim:2)
    for (int y = 0; y < Y; y++) {
#pragma acc atomic
      rows[z][y]++;
#pragma acc loop
      for (int x = 0; x < X; x++) cube[z][y][x]++;
    }
    plane(cube[z]);
  }
  // With no number given, any dimension may be the only one.
#pragma acc parallel loop gang(dim:3)
  for (int z = 0; z < Z; z++) plane(cube[z]);
  // The second dimension has one gang, so all three of the first run all of its loop.
#pragma acc parallel num_gangs(3)
#pragma acc loop gang(dim:2)
  for (int z = 0; z < Z; z++) {
#pragma acc atomic
    planes[z] += 100;
#pragma acc loop gang collapse(2)
    for (int y = 0; y < Y; y++)
      for (int x = 0; x < X; x++) cube[z][y][x] += 100;
  }
#pragma acc parallel loop gang num_gangs(2, 3)
  for (int x = 0; x < X; x++) {
#pragma acc atomic
    line[x]++;
  }
  for (int z = 0; z < Z; z++)
    for (int y = 0; y < Y; y++)
      for (int x = 0; x < X; x++) CHECK(cube[z][y][x] == 121 && rows[z][y] == 4 && planes[z] == 312 && line[x] == 3);
  puts("ok");
}
