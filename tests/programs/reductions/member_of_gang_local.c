// Checks a vector reduction on one member of a struct that is local to the gang loop.
#include "../expect.h"

struct Force {
  double x, y;
};

int main(void) {
  struct Force out[8];
#pragma acc parallel loop gang
  for (int g = 0; g < 8; g++) {
    struct Force f = {0, 0};
#pragma acc loop vector reduction(+:f.y)
    for (int i = 0; i < 100; i++) f.y += g;
    out[g] = f;
  }
  CHECK_EACH(g, 8, out[g].x, 0);
  CHECK_EACH(g, 8, out[g].y, 100 * g);
  return ok();
}
