// Arrays, sections and elements that each thread keeps a copy of, at every level.
#include <complex.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(test) if (!(test)) return printf("line %d\n", __LINE__), 1
enum { N = 1501, ROWS = 37 };

int table[2][3] = {{1, 2, 3}, {4, 5, 6}};

int main(void) {
  long sums[3] = {10, 20, 30}, want[3] = {10, 20, 30};
#pragma acc parallel loop reduction(+:sums)
  for (int i = 0; i < N; i++) // info: Generating reduction(+:sums)
    for (int k = 0; k < 3; k++) sums[k] += i % (k + 5);
  for (int i = 0; i < N; i++)
    for (int k = 0; k < 3; k++) want[k] += i % (k + 5);
  for (int k = 0; k < 3; k++) CHECK(sums[k] == want[k]);

  // Only the section changes, and unsigned elements compare as unsigned.
  unsigned most[6] = {9, 9, 9, 9, 9, 9};
#pragma acc kernels loop reduction(max:most[2:3])
  for (int i = 0; i < N; i++)
    if (i * 2000000u > most[2 + i % 3]) most[2 + i % 3] = i * 2000000u;
  CHECK(most[1] == 9 && most[5] == 9 && most[2] == 3000000000u && most[3] == 2996000000u && most[4] == 2998000000u);

#pragma acc parallel num_gangs(5) reduction(*:table[1:1][0:3])
  table[1][2] *= 2;
  CHECK(table[0][2] == 3 && table[1][0] == 4 && table[1][2] == 6 * 32);

  // The clause on each level, and then on the outermost alone.
  double nested[2] = {1, 1};
#pragma acc parallel loop gang num_workers(3) vector_length(32) reduction(+:nested)
  for (int i = 0; i < 7; i++) {
    nested[0] += 100;
#pragma acc loop worker reduction(+:nested)
    for (int j = 0; j < 5; j++) {
      nested[1] += 100;
#pragma acc loop vector reduction(+:nested)
      for (int k = 0; k < 71; k++) nested[k % 2] += 1;
    }
  }
  CHECK(nested[0] == 1 + 700 + 35 * 36 && nested[1] == 1 + 3500 + 35 * 35);
#pragma acc parallel reduction(+:nested)
#pragma acc loop gang
  for (int i = 0; i < 7; i++)
#pragma acc loop vector
    for (int k = 0; k < 200; k++) nested[k % 2] -= 1;
  CHECK(nested[0] == 1 + 35 * 36 && nested[1] == 1 + 2800 + 35 * 35);

  // Into a private array, and into one element while its neighbours are read.
  static int rows[ROWS][41], out[ROWS];
  for (int i = 0; i < ROWS; i++)
    for (int k = 0; k < 41; k++) rows[i][k] = i + k;
#pragma acc parallel loop gang
  for (int i = 0; i < ROWS; i++) {
    int parts[2] = {i, 0};
#pragma acc loop vector reduction(+:parts)
    for (int k = 0; k < 300; k++) parts[k % 2] += k;
    out[i] = parts[0] - parts[1];
#pragma acc loop vector reduction(+:rows[i][40])
    for (int k = 0; k < 40; k++) rows[i][40] += 2 * rows[i][k];
  }
  for (int i = 0; i < ROWS; i++) CHECK(out[i] == i - 150 && rows[i][40] == i + 40 + 80 * i + 1560);

  // What no atomic instruction can join.
  double complex turns[2] = {1, 2};
  int all[2] = {1, 1};
#pragma acc parallel loop reduction(*:turns) reduction(&&:all)
  for (int i = 0; i < N; i++) turns[i % 2] *= I, all[i % 2] = all[i % 2] && i != 701;
  CHECK(turns[0] == -I && turns[1] == -2 && all[0] == 1 && all[1] == 0);

#pragma acc serial loop reduction(^:sums[1])
  for (int i = 0; i < 3; i++) sums[1] ^= 1 << i;
  CHECK(sums[1] == (want[1] ^ 7) && sums[0] == want[0]);
  puts("ok");
}
