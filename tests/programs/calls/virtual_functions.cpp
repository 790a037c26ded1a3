// Virtual calls on objects that the host made, with several bases, and on objects that a kernel makes.
#include "../expect.h"

enum { N = 64 };

struct Shape {
  virtual double area() const = 0;
  virtual double doubled() const { return 2 * area(); }
  virtual void describe() const { fputs("a shape\n", stderr); }
};

struct Tagged {
  int tag = 7;
  virtual int number(int base) const { return base; }
};

struct Square : Shape {
  double side;
  Square(double side) : side(side) {}
  double area() const override { return side * side; }
};

namespace {
struct Strip : Tagged, Shape {
  double length = 5;
  double area() const override { return length + tag; }
  int number(int base) const override { return base + tag; }
};
}  // namespace

int main() {
  Square square(3);
  Strip strip;
  double out[N];
  for (int round = 0; round < 2; round++) {
    const Shape *shape = round ? static_cast<const Shape *>(&strip) : &square;
    const Tagged *tagged = &strip;
#pragma acc parallel loop copyin(square, strip)
    for (int i = 0; i < N; i++) out[i] = shape->doubled() + tagged->number(i);
    CHECK_EACH(i, N, out[i], (round ? 24 : 18) + i + 7);
  }
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    Square own(i);
    Strip other;
    const Shape &chosen = i % 2 ? static_cast<const Shape &>(own) : other;
    out[i] = chosen.doubled();
  }
  CHECK_EACH(i, N, out[i], i % 2 ? 2 * i * i : 24);
  return ok();
}
