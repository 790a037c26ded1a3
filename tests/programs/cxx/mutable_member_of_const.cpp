// Checks that a mutable member of a const object is copied back.
#include "../expect.h"

struct Cache {
  mutable int hits;
  double scale;
};

int main() {
  const Cache cache{0, 2};
#pragma acc serial
  cache.hits = 4;
  CHECK(cache.hits, 4);
  return ok();
}
