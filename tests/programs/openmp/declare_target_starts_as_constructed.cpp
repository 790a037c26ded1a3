// A device's copy has the value that the variable's own initialiser gives it, and nothing that other initialisers do later.
// flags: -mp=gpu -std=c++17
// targets: check gpu
// check: allow=stale
#include "../expect.h"

static int three() { return 3; }

#pragma omp begin declare target
struct Pair {
  int first, second;
  Pair(int first = 4) : first(first), second(first + 1) {}
};
int constant = 1, zero;
int computed = three();
Pair pair(6), pairs[2];
inline int shared = three();
struct Plain { static inline int member = three(); };
template <class T> struct Generic { static inline T member = 1, late = three(); };
#pragma omp end declare target

static int spoils = zero = computed = 9;

int main() {
  constant = pair.second = pairs[1].second = shared = Plain::member = Generic<int>::member = Generic<int>::late = spoils;
  int seen[9];
#pragma omp target map(from : seen)
  {
    int all[] = {constant, zero, computed, pair.second, pairs[1].second, shared, Plain::member, Generic<int>::member,
                 Generic<int>::late};
    for (int i = 0; i < 9; i++) seen[i] = all[i];
  }
  const int wanted[] = {1, 0, 3, 7, 5, 3, 3, 1, 3};
  CHECK_EACH(i, 9, seen[i], wanted[i]);
  puts("ok");
}
