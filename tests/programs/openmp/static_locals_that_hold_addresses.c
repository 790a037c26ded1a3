// flags: -mp=gpu
// A static that starts with addresses points at the device's data there, and one that a region sets keeps the device's address.
#include "../expect.h"

static int initial(int i) {
  static const char *names[] = {"ab", "cd"};
  return names[i & 1][0];
}

static int entry(int i) {
  static int table[2] = {7, 8}, *start = table;
  return start[i & 1];
}

int main(void) {
  int a[100];
#pragma omp target teams distribute parallel for map(from : a)
  for (int i = 0; i < 100; i++) a[i] = initial(i) + entry(i);
  CHECK_EACH(i, 100, a[i], i & 1 ? 'c' + 8 : 'a' + 7);

#pragma omp target data map(to : a)
  for (int round = 0; round < 3; round++) {
    int seen;
#pragma omp target map(from : seen)
    {
      static int *next;
      if (!next) next = a;
      seen = *next++;
    }
    CHECK(seen, a[round]);
  }
  return ok();
}
