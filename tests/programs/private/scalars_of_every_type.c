// Checks that scalars of every size reach a kernel by value, whatever their order.
#include <stdbool.h>

#include "../expect.h"

enum Colour { RED = -1, BLUE = 70000 };

int main(void) {
  bool flag = opaque(1);
  double wide = opaque(3) + 0.1;
  signed char tiny = opaque(-100);
  long long big = opaque(-5) * (1LL << 40) - 1;
  unsigned short half = opaque(65000);
  float narrow = opaque(2) + 0.1f;
  enum Colour colour = opaque(RED);
  const unsigned top = opaque(-2);
  double out[8 * 37];
#pragma acc parallel loop copyout(out)
  for (int i = 0; i < 8 * 37; i += 8) {
    out[i] = flag, out[i + 1] = wide, out[i + 2] = tiny, out[i + 3] = big;
    out[i + 4] = half, out[i + 5] = narrow, out[i + 6] = colour, out[i + 7] = top;
  }
  double want[] = {flag, wide, tiny, big, half, narrow, colour, top};
  CHECK_EACH(i, 8 * 37, out[i], want[i % 8]);
  return ok();
}
