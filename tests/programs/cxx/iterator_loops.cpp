// Range-based `for`, iterators of a class, and a collapsed nest with code between its loops.
// flags: -std=c++20
#include <array>
#include <cstdio>
#include <span>
#include <vector>

#define CHECK(test) if (!(test)) return printf("line %d\n", __LINE__), 1

struct Every {
  int *at;
  long step;
  int &operator*() const { return *at; }
  Every &operator++() { return at += step, *this; }
  bool operator<(const Every &other) const { return at < other.at; }
};

int main() {
  int plain[100], grid[6][50];
  std::array<int, 100> boxed{};
  std::vector<int> heap(1000, 2);
  int *data = heap.data(), sum = 0;
#pragma acc parallel loop
  for (int &each : plain) each = 3; // info: loop gang, vector
#pragma acc kernels loop
  for (auto &each : boxed) each += 4; // info: loop gang, vector
#pragma acc parallel loop collapse(2)
  for (auto &row : grid)
    for (int &each : row) each = 1;
#pragma acc data copy(data[0:1000])
  {
#pragma acc parallel loop
    for (int &each : heap) each += 1; // info: loop gang, vector
#pragma acc parallel loop
    for (auto at = heap.begin() + 10; at < heap.end(); at += 10) *at += 1; // info: loop gang, vector
#pragma acc parallel loop
    for (auto at = heap.rbegin(); at != heap.rend(); ++at) *at *= 2; // info: loop gang, vector
#pragma acc parallel loop
    for (Every at{data + 1, 500}; at < Every{data + 1000, 0}; ++at) *at = 0; // info: loop gang, vector
    std::span<int> view(data, 1000);
#pragma acc parallel loop reduction(+:sum)
    for (int each : view) sum += each; // info: loop gang, vector
  }
  CHECK(plain[99] == 3 && boxed[99] == 4 && grid[5][49] == 1 && sum == 6000 + 198 - 12);

#pragma acc parallel loop collapse(force:2)
  for (int i = 0; i < 6; i++) { // info: collapse(2)
    int scale = plain[i] * i;
    boxed[i] = -i;
    for (int j = 0; j < 50; j++) grid[i][j] = scale + j;
    plain[50 + i] = i;
  }
  for (int i = 0; i < 6; i++) CHECK(grid[i][49] == 3 * i + 49 && boxed[i] == -i && plain[50 + i] == i);
  puts("ok");
}
