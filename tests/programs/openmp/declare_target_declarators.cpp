// Every variable between `declare target` and its end keeps what a region gives it, however it is declared.
// flags: -mp=gpu
#include <omp.h>

#include "../expect.h"

#pragma omp declare target
double (*rows)[4];
int direct(5), (*function)(int);
extern int table[];
template <class T> struct Generic { static T value; };
template <class T> T Generic<T>::value = 5;
class Hidden {
  static inline int value = 5;

public:
  static int step() {
    int seen;
#pragma omp target map(from : seen)
    seen = ++value;
    return seen;
  }
};
struct Pair {
  int first, second;
  Pair(int);
};
Pair::Pair(int first) : first{first}, second(0) {}
int plain(int), none(), renamed __asm__("other_name") = 3;
extern int nowhere, (*nor_this)(int);
double cell(int row) { return rows[row][1] + table[3]; }
#pragma omp end declare target

int table[] = {1, 2, 3, 4};

int main() {
  double data[2][4] = {{0}, {0, 7}}, (*first)[4] = data, found;
  int counts[2];
#pragma omp target data map(to : first[0 : 2])
  {
#pragma omp target
    rows = first, direct++, Generic<int>::value++, table[3]++;
#pragma omp target map(from : found, counts)
    found = cell(1), counts[0] = direct, counts[1] = Generic<int>::value;
  }
  CHECK(found, 12);
  CHECK_EACH(i, 2, counts[i], 6);
  CHECK(Hidden::step(), 6);
  CHECK(Hidden::step(), 7);

  // A device keeps its own value until `update`.
  bool has_own = omp_get_num_devices() > 0;
  Generic<int>::value = 40;
#pragma omp target map(from : counts)
  counts[0] = Generic<int>::value;
#pragma omp target update to(Generic<int>::value)
#pragma omp target map(counts)
  counts[1] = Generic<int>::value;
  CHECK(counts[0], has_own ? 6 : 40);
  CHECK(counts[1], 40);
  return ok();
}
