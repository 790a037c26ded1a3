// Checks that `routine` may stand before any kind of declaration, and is ignored where it applies to nothing.
#include "../expect.h"

#pragma acc routine seq
namespace space {
int same(int x) { return x; }
}

struct Number {
  int value;
#pragma acc routine seq
  Number(int value) : value{value} {}
#pragma acc routine seq
  ~Number() {}
#pragma acc routine seq
  friend Number operator+(Number a, Number b) { return a.value + b.value; }
#pragma acc routine seq
  template <class T> static T next(T x) { return x; }
#pragma acc routine(later) seq
#pragma acc routine seq
 public:
  int later() const;
#pragma acc routine seq
};

#pragma acc routine seq
int Number::later() const { return value; }
#pragma acc routine seq
template <> int Number::next<int>(int x) { return x + 1; }
#pragma acc routine seq
extern template float Number::next<float>(float);
#pragma acc routine seq
[[gnu::const]] constexpr auto square(int x) -> int { return x * x; }
#pragma acc routine seq
int (*pointer)(int) = nullptr;
#pragma acc routine seq
typedef int (*Function)(int);

int main() {
  int sum = 0;
#pragma acc routine seq
  auto twice = [](auto x) mutable { return 2 * x; };
#pragma acc routine seq
  opaque(1);
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < 4; i++) sum += (Number(space::same(i)) + 1).later() + Number::next(i) + square(i) + twice(i);
  CHECK(sum, 10 + 10 + 14 + 12);
  return ok();
}
#pragma acc routine seq
