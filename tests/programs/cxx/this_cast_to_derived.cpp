// Checks that a region in an empty base class reaches the derived object through a cast of `this`.
#include "../expect.h"

template <class Derived> struct Filler {
  void fill() {
#pragma acc parallel loop
    for (int i = 0; i < 8; i++) static_cast<Derived *>(this)->values[i] = i;
  }
};

struct Row : Filler<Row> {
  double values[8];
};

int main() {
  Row row;
  row.fill();
  CHECK_EACH(i, 8, row.values[i], i);
  return ok();
}
