// Each case calls a loop parallel that isn't.
#include <complex>
#include <cstdlib>
#include <vector>

struct Wave {
  int n = 8;
  std::complex<float> *values = new std::complex<float>[8];
  void spread() {
#pragma acc parallel loop copy(this[0:1], values[0:n])
    for (int i = 1; i < n; i++) values[i] = values[i - 1] + 1.0f;
  }
};

struct Point { double mass = 0; };
struct Body : Point { bool is_fixed = false; };

void weigh(Body (&bodies)[8]) {
#pragma acc parallel loop
  for (int i = 1; i < 8; i++) bodies[i].mass = bodies[i - 1].mass + 1;
}

template <class Step> void each(int n, Step step) {
#pragma acc parallel loop
  for (int i = 1; i < n; i++) step(i);
}

int main(int, char **argv) {
  Body bodies[8];
  std::vector<unsigned short> counts(8);
  unsigned short *out = counts.data();
  int which = std::atoi(argv[1]);
  if (which == 0) Wave().spread();
  if (which == 1) weigh(bodies);
#pragma acc data copy(out[0:8])
  if (which == 2) each(8, [=](int i) { out[i] = out[i - 1] + 1; });
}
