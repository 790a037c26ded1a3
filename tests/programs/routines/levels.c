// Checks bare and levelled loops, with reductions, in routines of each level, named and not.
#include "../expect.h"

enum { ROWS = 9, N = 150 };

void count_all(int *a, int n);
#pragma acc routine(count_all) gang

// Each iteration is some one gang's, however many gangs make the call.
void count_all(int *a, int n) {
#pragma acc loop
  for (int i = 0; i < n; i++) a[opaque(i)] += 1;
}

#pragma acc routine vector
static int row_sum(const int *row, int n) {
  int sum = 0;
#pragma acc loop reduction(+:sum)
  for (int i = 0; i < n; i++) sum += row[i];
  return sum;
}

#pragma acc routine device_type(nvidia) worker device_type(*) seq
static int table_sum(int table[][N], int rows) {
  int sum = 0;
#pragma acc loop reduction(+:sum)
  for (int r = 0; r < rows; r++) sum += row_sum(table[r], N);
  return sum;
}

// Every gang that makes the call runs the whole loop.
#pragma acc routine vector
static void tally(int *a, int n) {
#pragma acc loop
  for (int i = 0; i < n; i++) {
#pragma acc atomic
    a[i]++;
  }
}

#pragma acc routine seq
static void running_total(int *row, const int *order, int n) {
#pragma acc loop independent
  for (int i = 1; i < n; i++) row[order[i]] += row[order[i - 1]];
}

int main(void) {
  int table[ROWS][N], order[N], once[N] = {0}, thrice[N] = {0}, sums[ROWS], gangs = 0;
  for (int i = 0; i < N; i++) {
    order[i] = i;
    for (int r = 0; r < ROWS; r++) table[r][i] = 1;
  }
#pragma acc parallel num_gangs(3) reduction(+:gangs)
  {
    count_all(once, N);
    tally(thrice, N);
    gangs++;
  }
  CHECK_EACH(i, N, once[i], 1);
  CHECK_EACH(i, N, thrice[i], gangs);
#pragma acc parallel loop gang num_workers(2)
  for (int r = 0; r < ROWS; r++) sums[r] = table_sum(table, r);
  CHECK_EACH(r, ROWS, sums[r], r * N);
#pragma acc parallel loop gang
  for (int r = 0; r < ROWS; r++) running_total(table[r], order, N);
  CHECK_EACH(i, N, table[ROWS - 1][i], i + 1);
  return ok();
}
