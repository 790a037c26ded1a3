// A temporary that is filled member by member carries nothing from one iteration to the next.
#include "../expect.h"

typedef struct { float x, y, z; } Point;

__attribute__((noinline)) static float sum(Point a) { return a.x + a.y + a.z; }

int main(void) {
  float out[500];
#pragma acc kernels
  for (int i = 0; i < 500; i++) out[i] = sum((Point){i, 1, 2}); // info: Loop is parallelizable
  CHECK_EACH(i, 500, out[i], i + 3);
  return ok();
}
