#include <cstdio>
#include <vector>

int main() {
  std::vector<double> speeds(100);
  double *data = speeds.data();
#pragma acc data copy(data[0:100])
  {
#pragma acc parallel loop
    for (int i = 0; i < 100; i++) data[i] = i;
    std::printf("%g\n", speeds[42]); // error-here: the host read data[42] // says: reached as speeds
  }
}
