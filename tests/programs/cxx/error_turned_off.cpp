// flags: -Wno-c++11-narrowing
// A warning that is an error by default stays off in a file with directives.
#include "../expect.h"

int main() {
  long wide = opaque(7);
  int narrow[1] = {wide};
#pragma acc serial copy(narrow)
  narrow[0]++;
  CHECK(narrow[0], 8);
  return ok();
}
