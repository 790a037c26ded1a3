// Checks that update moves exactly the named elements, members and scalars, and that if_present skips absent data.
// targets: check gpu
// check: allow=stale
#include "../expect.h"

int main(void) {
  struct {
    int first, second;
  } pair = {1, 2};
  char bytes[101] = {0};
  int scalar = 3, absent[5] = {0};
#pragma acc data copyin(bytes, pair, scalar)
  {
    for (int i = 0; i < 101; i++) bytes[i] = 1;
    pair.first = pair.second = scalar = 10;
#pragma acc update device(bytes[3:7], pair.second, scalar)
#pragma acc serial
    {
      for (int i = 0; i < 101; i++) bytes[i] += 20;
      pair.first += pair.second + scalar;
      pair.second = scalar = -1;
    }
#pragma acc update self(bytes[7:11], pair.first) host(scalar)
#pragma acc update self(absent, bytes[100:1]) if_present
  }
  CHECK_EACH(i, 101, bytes[i], i >= 7 && i < 10 ? 21 : (i >= 10 && i < 18) || i == 100 ? 20 : 1);
  CHECK(pair.first, 21);
  CHECK(pair.second, 10);
  CHECK(scalar, -1);
  return ok();
}
