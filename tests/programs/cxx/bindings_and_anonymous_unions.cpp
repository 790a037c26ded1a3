// Checks that a kernel sees structured bindings and the members of an anonymous union.
#include "../expect.h"

struct Pair {
  int first;
  double second;
};

int main() {
  double out[8];
  Pair pair{1, 3};
  auto [u, v] = pair;
#pragma acc parallel loop
  for (int i = 0; i < 8; i++) out[i] = u + v;
  CHECK_EACH(i, 8, out[i], 4);

  union {
    int whole;
    double real;
  };
  real = 1.1;
#pragma acc parallel loop
  for (int i = 0; i < 8; i++) out[i] = real;
  CHECK_EACH(i, 8, out[i], 1.1);
  return ok();
}
