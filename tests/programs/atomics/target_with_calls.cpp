// Checks an atomic update whose target is spelt twice, with calls in it.
#include "../expect.h"

#include <algorithm>
#include <array>

int main() {
  std::array<int, 10> bins{};
#pragma acc parallel loop copy(bins)
  for (int i = 0; i < 1000; i++) {
#pragma acc atomic
    bins[std::min(i, 9)] = bins[std::min(i, 9)] + 1;
  }
  CHECK_EACH(i, 10, bins[i], i < 9 ? 1 : 991);
  return ok();
}
