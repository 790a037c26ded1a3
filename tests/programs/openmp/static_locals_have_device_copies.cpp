// The statics of templates, methods and lambdas that a region calls have copies on the device. One that a lambda only names has none.
// flags: -mp=gpu
// targets: check gpu
// check: allow=stale
#include "../expect.h"

template <int First> inline int next() {
  static int count = First;
  return ++count;
}

struct Base {
  virtual int id() const {
    static int count = 30;
    return ++count;
  }
};

int main() {
  static int table[1] = {0};
  auto numbered = [] {
    static int count = 40;
    return ++count + table[0];
  };
  int got[4];
  next<10>(), Base().id(), numbered();
  for (int round = 1; round <= 2; round++) {
    table[0] = 100 * round;
#pragma omp target map(from : got)
    {
      const Base base;
      const Base *volatile any = &base;
      got[0] = next<10>(), got[1] = next<20>(), got[2] = any->id(), got[3] = numbered();
    }
    CHECK(got[0], 10 + round);
    CHECK(got[1], 20 + round);
    CHECK(got[2], 30 + round);
    CHECK(got[3], 40 + 101 * round);
  }
  CHECK(next<10>(), 12);
  CHECK(next<20>(), 21);
  CHECK(Base().id(), 32);
  return ok();
}
