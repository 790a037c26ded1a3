// Checks that a member pointer can be re-aimed on the device by the attach clause and by acc_attach.
#include <openacc.h>

#include "../expect.h"

int main(void) {
  int first[53] = {0}, second[53] = {0};
  struct {
    int *cells;
  } view = {first};
#pragma acc data copy(first, second, view)
  {
#pragma acc enter data attach(view.cells)
#pragma acc parallel loop
    for (int i = 0; i < 53; i++) view.cells[i] += i;
#pragma acc exit data detach(view.cells)
    view.cells = second;
    acc_attach((void **)&view.cells);
#pragma acc parallel loop
    for (int i = 0; i < 53; i++) view.cells[i] -= i;
    acc_detach((void **)&view.cells);
  }
  CHECK(view.cells == second, 1);
  CHECK_EACH(i, 53, first[i], i);
  CHECK_EACH(i, 53, second[i], -i);
  return ok();
}
