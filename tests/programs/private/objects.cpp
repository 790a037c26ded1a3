// Private copies of classes are built by their constructors, for each thread, and destroyed again.
#include <cstdio>

#define CHECK(test) if (!(test)) return printf("line %d\n", __LINE__), 1

struct Tagged {
  int tag = 7, cells[4];
};

// A copy owns its cells, and counts itself in and out.
struct Owner {
  int *cells, *balance, generation = 0;
  Owner(int *cells, int *balance) : cells(cells), balance(balance) {}
  Owner(const Owner &other) : cells(new int[3]), balance(other.balance), generation(other.generation + 1) {
    for (int k = 0; k < 3; k++) cells[k] = other.cells[k];
#pragma acc atomic
    balance[0]++;
  }
  ~Owner() {
    if (generation == 0) return;
    delete[] cells;
#pragma acc atomic
    balance[1]++;
  }
};

int main() {
  enum { N = 300 };
  int out[N], length = 3;
  Tagged one, *several = nullptr;
  one.tag = 0;
#pragma acc parallel loop gang vector private(one, several[0:length])
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 4; k++) one.cells[k] = i + k;
    several[i % 3].cells[0] = i;
    out[i] = one.tag + one.cells[i % 4] + several[2].tag + several[i % 3].cells[0];
  }
  for (int i = 0; i < N; i++) CHECK(out[i] == 14 + 2 * i + i % 4);
  CHECK(one.tag == 0);

  int cells[3] = {1, 2, 3}, balance[2] = {};
  Owner owner(cells, balance);
#pragma acc parallel num_gangs(3) firstprivate(owner) copy(cells, balance)
  {
    owner.cells[1] += 10;
#pragma acc loop gang vector
    for (int i = 0; i < N; i++) out[i] = owner.generation * 100 + owner.cells[i % 3];
  }
  for (int i = 0; i < N; i++) CHECK(out[i] == 101 + i % 3 + (i % 3 == 1) * 10);
  CHECK(cells[1] == 2 && balance[0] >= 1 && balance[0] == balance[1]);
  puts("ok");
}
