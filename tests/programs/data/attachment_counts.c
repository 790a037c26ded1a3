// The attach and detach actions of clauses that move nothing, and rows of pointers under dynamic lifetimes.
// targets: check gpu
// check: allow=stale
#include <openacc.h>

#include "../expect.h"

static struct {
  int *cells;
} holder;

static int *on_device(void) {
  int *value;
  acc_memcpy_from_device(&value, acc_deviceptr(&holder.cells), sizeof value);
  return value;
}

static void pointers(void) {
  int cells[8];
  holder.cells = cells;
#pragma acc data copyin(holder, cells)
  {
    CHECK(on_device() == cells, 1);
#pragma acc data present(holder.cells[0:0])
    {
      CHECK(on_device() == acc_deviceptr(cells), 1);
      // There is no dynamic count to give back, so nothing is detached either.
#pragma acc exit data delete(holder.cells[0:8])
      CHECK(on_device() == acc_deviceptr(cells), 1);
    }
    CHECK(on_device() == cells, 1);
    holder.cells = NULL;
#pragma acc enter data attach(holder.cells)
    CHECK(on_device() == NULL, 1);
  }
}

static void rows(void) {
  int first[4] = {0}, second[4] = {0}, *table[2] = {first, second}, **a = table;
  for (int time = 0; time < 3; time++) {
#pragma acc enter data create(zero: a[0:2][1:3])
  }
#pragma acc parallel loop no_create(a[0:2][1:3])
  for (int i = 0; i < 2; i++) a[i][2] += i + 1;
#pragma acc exit data copyout(a[0:2][1:3])
#pragma acc update self(a[1:1][2:1])
  CHECK(first[2] + second[2], 2);
#pragma acc serial present(a[0:2][1:3])
  a[0][3] = 7;
#pragma acc exit data copyout(a[0:2][1:3]) finalize
  CHECK(first[2] + first[3], 8);
  CHECK(a[0] == first && a[1] == second, 1);
  CHECK(acc_is_present(table, 1) || acc_is_present(first + 1, 1), 0);
}

static void queued_kernel_outlasts_region(void) {
  int cells[8] = {0, 1, 2, 3, 4, 5, 6, 7}, out[8];
  holder.cells = cells;
#pragma acc data copyin(holder, holder.cells[0:8])
#pragma acc parallel loop copyout(out) async(1)
  for (int i = 0; i < 8; i++) out[i] = holder.cells[i];
#pragma acc wait(1)
  CHECK_EACH(i, 8, out[i], i);
}

int main(void) {
  queued_kernel_outlasts_region();
  pointers();
  rows();
  return ok();
}
