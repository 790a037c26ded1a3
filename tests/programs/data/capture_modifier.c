// `capture` gives data a copy of its own on every device, also on those that share the host's memory.
// targets: check gpu multicore host
// check: allow=stale
#include <openacc.h>

#include "../expect.h"

enum { n = 64 };

struct holder {
  int *cells;
};

int global[n];

#pragma acc routine seq
static void bump(int i) { global[i]++; }

static void add(const int *from, int *to) {
#pragma acc parallel loop present(from[0:n], to[0:n])
  for (int i = 0; i < n; i++) to[i] += from[i];
}

static void snapshot_and_neighbour(void) {
  int *a = malloc(2 * n * sizeof *a), *b = a + n, scale = 2;
  for (int i = 0; i < n; i++) a[i] = i, b[i] = 1;
#pragma acc data copy(capture: a[0:n], scale) copy(b[0:n])
  {
    CHECK(acc_deviceptr(a) != a, 1);
    CHECK(acc_hostptr(acc_deviceptr(a + 1)) == a + 1, 1);
    for (int i = 0; i < n; i++) a[i] = -1;
    scale = 0;
    add(a, b);
#pragma acc parallel loop
    for (int i = 0; i < n; i++) a[i] *= scale;
    CHECK_EACH(i, n, a[i], -1);
#pragma acc update self(a[3:1], b[0:n])
    CHECK(a[3], 6);
    // With a false `if`, the local thread works on its own data.
#pragma acc serial if(opaque(0))
    a[0] = 77;
    CHECK(a[0], 77);
  }
  CHECK_EACH(i, n, a[i], 2 * i);
  CHECK_EACH(i, n, b[i], i + 1);
  free(a);
}

static void scratch_and_sections(void) {
  double scratch[n], out[n];
  for (int i = 0; i < n; i++) scratch[i] = out[i] = 9;
#pragma acc parallel loop create(capture, zero: scratch) copyout(capture: out[1:n - 1])
  for (int i = 1; i < n; i++) out[i] = scratch[i] += i;
  CHECK_EACH(i, n, scratch[i], 9);
  CHECK_EACH(i, n, out[i], i ? i : 9);
}

// However the data is reached, the kernel's results are what come back.
static void members_and_globals(void) {
  int cells[n] = {0};
  struct holder whole = {cells}, *pointer = &whole;
#pragma acc data copyin(capture: whole) copy(capture: whole.cells[0:n])
  {
    cells[0] = 50;
#pragma acc parallel loop
    for (int i = 0; i < n; i++) whole.cells[i]++;
  }
#pragma acc parallel loop copyin(pointer[0:1]) copy(capture: pointer->cells[0:n])
  for (int i = 0; i < n; i++) pointer->cells[i]++;
  CHECK_EACH(i, n, cells[i], 2);
#pragma acc data copy(capture: cells)
  {
    cells[0] = 50;
#pragma acc parallel loop
    for (int i = 0; i < n; i++) whole.cells[i] += cells[i];
    CHECK(whole.cells == cells, 1);
  }
  CHECK_EACH(i, n, cells[i], 4);
#pragma acc parallel loop copy(capture: global)
  for (int i = 0; i < n; i++) bump(i);
  CHECK_EACH(i, n, global[i], 1);
}

int main(void) {
  snapshot_and_neighbour();
  scratch_and_sections();
  members_and_globals();
  return ok();
}
