// Checks constructors, destructors, operators and small standard types inside a kernel and between levels.
#include <array>
#include <cmath>
#include <complex>
#include <utility>

#include "../expect.h"

namespace geometry {
constexpr int square(int n) { return n * n; }

struct Counted {
  int &count;
  explicit Counted(int &target) : count(target) { count += 1; }
  ~Counted() { count += 100; }
};
}

int main() {
  int outer[5] = {}, inner[5][43] = {};
  std::array<std::complex<double>, 5 * 43> z;
#pragma acc parallel loop gang vector_length(64)
  for (int r = 0; r < 5; r++) {
    geometry::Counted row(outer[r]);
#pragma acc loop vector
    for (int c = 0; c < 43; c++) {
      geometry::Counted cell(inner[r][c]);
      std::array<double, 2> parts{double(r), std::sqrt(geometry::square(c))};
      std::swap(parts[0], parts[1]);
      for (double &part : parts) part += 1;
      auto [x, y] = std::make_pair(parts[0], parts[1]);
      z[43 * r + c] = std::complex<double>(x, y) * std::complex<double>(0, 2);
      if (c % 2) continue;
      cell.count += 10;
    }
  }
  for (int r = 0; r < 5; r++) {
    CHECK(outer[r], 101);
    CHECK_EACH(c, 43, inner[r][c], c % 2 ? 101 : 111);
    CHECK_EACH(c, 43, z[43 * r + c].real(), -2 * (r + 1));
    CHECK_EACH(c, 43, z[43 * r + c].imag(), 2 * (c + 1));
  }
  return ok();
}
