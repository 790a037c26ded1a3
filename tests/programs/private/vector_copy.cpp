// Each gang copies a vector whose data is present, and the library's checks stay in the kernel.
#include <cstdio>
#include <vector>

int main() {
  std::vector<int> weights{1, 2, 3, 4};
  int *cells = weights.data(), out[40];
#pragma acc parallel num_gangs(3) firstprivate(weights) copy(cells[0:4])
  {
    weights.at(1) = 20;
#pragma acc loop gang vector
    for (int i = 0; i < 40; i++) out[i] = weights.at(i % 4);
  }
  if (out[37] == 20 && out[39] == 4 && weights[1] == 2) puts("ok");
}
