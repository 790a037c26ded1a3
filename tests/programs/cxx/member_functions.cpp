// Checks a class that maps itself, with members and member calls as loop bounds and a base class's data.
#include "../expect.h"

struct Sized {
  int n;
  int size() const { return n; }
};

template <class T> class Array : public Sized {
  T *data;

public:
  explicit Array(int count) : Sized{count}, data(new T[count]) {
#pragma acc enter data copyin(this[0:1])
#pragma acc enter data create(data[0:n])
  }
  ~Array() {
#pragma acc exit data delete(data[0:n])
#pragma acc exit data delete(this[0:1])
    delete[] data;
  }
  T &operator[](int i) { return data[i]; }
  void count_from(T first) {
#pragma acc parallel loop present(this[0:1])
    for (int i = 0; i < n; i++) data[i] = first + i;
  }
  T sum() const {
    T total = 0;
#pragma acc parallel loop reduction(+:total)
    for (int i = 0; i < this->size(); i++) total += data[i];
    return total;
  }
  void fetch() {
#pragma acc update self(data[0:n])
  }
};

int main() {
  Array<int> whole(101);
  Array<double> halves(101);
  whole.count_from(1);
  halves.count_from(0.5);
#pragma acc parallel loop present(whole, halves)
  for (int i = 0; i < whole.size(); i++) halves[i] += whole[i];
  halves.fetch();
  CHECK(whole.sum(), 5151);
  CHECK_EACH(i, 101, halves[i], 2 * i + 1.5);
  return ok();
}
