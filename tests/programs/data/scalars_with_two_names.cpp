// Under `kernels` a variable is one object, whether it is reached by its name, a reference, a capture or a pointer.
#include <cstring>
#include <utility>

#include "../expect.h"

enum { N = 1000 };

static void advance(double *&place) {
#pragma acc kernels present(place[0 : 10])
  place += 10;
}

int main() {
  double a[N], sum = 0;
  auto add = [&](double value) { sum += value; };
#pragma acc kernels
  {
    for (int i = 0; i < N; i++) add(2);
    for (int i = 0; i < N; i++) a[i] = sum;
  }
  CHECK(a[7], 2 * N);

  struct { double step; } settings = {0};
  double &step = settings.step;
#pragma acc kernels
  {
    step = 3;
    for (int i = 0; i < N; i++) a[i] = settings.step * i;
  }
  CHECK(a[10], 30);

  double scalar = 0, pair[2] = {0}, *to_scalar = &scalar, *to_pair = pair;
#pragma acc kernels
  {
    *to_pair = 7;
    std::memcpy(to_scalar, pair, sizeof scalar);
    for (int i = 0; i < N; i++) a[i] = scalar * i + pair[0];
  }
  CHECK(a[10], 77);
  CHECK(scalar + pair[0], 14);

  double b[N], *first = a, *second = b;
#pragma acc data copy(a) create(b)
  {
#pragma acc kernels
    {
      for (int i = 0; i < N; i++) second[i] = first[i];
      std::swap(first, second);
    }
    advance(second);
  }
  CHECK(first == b && second == a + 10, true);
  return ok();
}
