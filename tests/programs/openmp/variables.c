// Reductions, private copies and atomics.
// flags: -mp=gpu
#include "../expect.h"

enum { N = 5000, ROWS = 20, BINS = 7 };

static void reductions(int n) {
  long sum = 5, bins[BINS] = {0};
  int most = -1, all = 1, rows[ROWS];
#pragma omp target teams distribute parallel for reduction(+:sum, bins[0:BINS]) reduction(max:most) reduction(&&:all)
  for (int i = 0; i < n; i++) sum += i, bins[i % BINS]++, most = i > most ? i : most, all = all && i < n;
  CHECK(sum, 5 + N * (N - 1L) / 2);
  CHECK(most, N - 1);
  CHECK(all, 1);
  CHECK_EACH(i, BINS, bins[i], (N + BINS - 1 - i) / BINS);

  sum = 1;
#pragma omp target map(tofrom:sum)
#pragma omp teams reduction(+:sum)
#pragma omp distribute
  for (int row = 0; row < ROWS; row++) {
#pragma omp parallel for reduction(+:sum)
    for (int i = 0; i < n; i++) sum += row;
  }
  CHECK(sum, 1 + N * ROWS * (ROWS - 1L) / 2);

#pragma omp target teams distribute map(from:rows)
  for (int row = 0; row < ROWS; row++) {
    int own = row;
#pragma omp parallel reduction(+:own)
#pragma omp for
    for (int i = 0; i < n; i++) own += 2;
    rows[row] = own;
  }
  CHECK_EACH(row, ROWS, rows[row], row + 2 * N);

  // Without a map, the result stays in the region's own copy.
#pragma omp target
#pragma omp teams distribute parallel for reduction(+:sum)
  for (int i = 0; i < n; i++) sum += i;
  CHECK(sum, 1 + N * ROWS * (ROWS - 1L) / 2);
}

static void copies(int n) {
  int scale = 3, table[2] = {10, 20}, scratch[2] = {-1, -1}, out[N];
#pragma omp target teams distribute parallel for firstprivate(scale, table) private(scratch) map(from:out)
  for (int i = 0; i < n; i++) {
    scratch[i % 2] = scale * i;
    out[i] = scratch[i % 2] + table[i % 2];
  }
  CHECK_EACH(i, N, out[i], 3 * i + table[i % 2]);
  CHECK(scratch[0], -1);

#pragma omp target map(from:out)
#pragma omp parallel private(scratch)
#pragma omp for
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 2; k++) scratch[(i + k) % 2] = i + k;
    out[i] = scratch[0] + scratch[1];
  }
  CHECK_EACH(i, N, out[i], 2 * i + 1);

#pragma omp target data map(tofrom:scale)
#pragma omp target
  scale = 4;
  CHECK(scale, 3);
#pragma omp target defaultmap(tofrom:scalar)
  scale = 5;
  CHECK(scale, 5);
}

static void atomics(int n) {
  int count = 0, ordered = 0, most = 0, ticket = 0, seen[N] = {0};
#pragma omp target teams distribute parallel for map(count, ordered, most)
  for (int i = 0; i < n; i++) {
    int own;
#pragma omp atomic
    count += 2;
#pragma omp atomic update seq_cst
    ordered++;
#pragma omp atomic compare
    if (most < i) { most = i; }
    // All teams share the one copy that the region has.
#pragma omp atomic capture
    own = ticket++;
    seen[own] = 1;
  }
  CHECK(count, 2 * N);
  CHECK(ordered, N);
  CHECK(most, N - 1);
  CHECK(ticket, 0);
  CHECK_EACH(i, N, seen[i], 1);
}

int main(void) {
  reductions(opaque(N));
  copies(opaque(N));
  atomics(opaque(N));
  return ok();
}
