// The struct is copied, but the array its member points to is not.
#include <cstdio>

struct Wire {
  int n;
  double *volts;
};

int main() {
  Wire wire{1000, new double[1000]()};
#pragma acc parallel loop copy(wire)
  for (int i = 0; i < wire.n; i++) wire.volts[i] = i; // error-here: a kernel wrote wire.volts[ // says: copy(wire.volts[0:n])
  std::printf("%g\n", wire.volts[999]);
}
