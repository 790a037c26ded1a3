// One record of a member array has its own array present, and the kernel follows another record's pointer.
#include "../expect.h"

struct part { long *v, own[600]; };
struct mesh { long n; struct part parts[3]; };

int main(void) {
  struct mesh *m = calloc(1, sizeof *m);
  long cells[4] = {1, 2, 3, 4};
  m->parts[1].v = cells;
#pragma acc parallel loop copyin(m->parts[1].v[0:4]) copy(m->parts[2].own[0:600])
  for (int i = 0; i < 600; i++) m->parts[2].own[i] = m->parts[1].v[i % 4];
  CHECK(m->parts[2].own[599], 4);
  return ok();
}
