// ptx: ld.global.nc.v4.b32
// Records are loaded whole where they are aligned, and piece by piece where they are not.
#include <string.h>

#include "../expect.h"

typedef struct __attribute__((packed)) {
  float x, y, z;
  int kind;
} Point;

static void weigh(int n, const Point *points, float *restrict weights) {
#pragma acc parallel loop present(points[0:n]) copyout(weights[0:n]) // info: wide accesses to aligned records
  for (int i = 0; i < n; i++) weights[i] = points[i].x + points[i].y * points[i].z + points[i].kind;
}

int main(void) {
  static _Alignas(16) char bytes[301 * sizeof(Point)];
  float weights[300];
  for (int skew = 0; skew < 6; skew++) {
    for (int i = 0; i < 300; i++) memcpy(bytes + skew + i * sizeof(Point), &(Point){i, 2, skew, -3}, sizeof(Point));
#pragma acc data copyin(bytes)
    weigh(opaque(300), (Point *)(bytes + skew), weights);
    CHECK_EACH(i, 300, weights[i], i + 2 * skew - 3);
  }
  return ok();
}
