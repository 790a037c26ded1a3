// Checks references to arrays, structs and pointers, and a type with its own operator&, in clauses and without them.
#include "../expect.h"

struct Shy {
  int value;
  void operator&() const = delete;
};

static void mapped(int (&array)[101], int *&pointer, const Shy &shy, const int &n) {
#pragma acc parallel loop copy(array, pointer[0:n]) copyin(shy)
  for (int i = 0; i < n; i++) array[i] += shy.value, pointer[i] += i;
}

static void implicit(int (&array)[101], const Shy &shy, const int &n) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) array[i] += shy.value * i;
}

int main() {
  int array[101] = {}, other[101] = {}, *pointer = other;
  mapped(array, pointer, Shy{7}, 101);
  implicit(array, Shy{2}, 101);
  CHECK(pointer == other, true);
  CHECK_EACH(i, 101, array[i], 7 + 2 * i);
  CHECK_EACH(i, 101, other[i], i);
  return ok();
}
