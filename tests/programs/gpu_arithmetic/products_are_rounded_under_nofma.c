// flags: -gpu=nofma,flushz
// targets: gpu
// ptx: mul.rn.f64
// ptx-not: fma.rn.f64
// ptx: .ftz.f32
#include <stdio.h>

int main(void) {
  double x[2] = {1 + 0x1p-30, -(1 + 0x1p-29)};
  float tiny[1] = {0x1p-126f};
#pragma acc serial copy(x, tiny)
  {
    x[0] = x[0] * x[0] + x[1];
    tiny[0] *= 0.3f;
  }
  puts(x[0] == 0 && tiny[0] == 0 ? "ok" : "wrong");
}
