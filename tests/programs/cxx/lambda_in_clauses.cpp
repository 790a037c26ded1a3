// Checks that a lambda's pointers are translated when it is firstprivate, and when they are inside a captured struct.
#include <vector>

#include "../expect.h"

struct View {
  int size;
  int *data;
};

template <class Body> void each(int n, const Body &body) {
#pragma acc parallel loop firstprivate(body)
  for (int i = 0; i < n; i++) body(i);
}

int main() {
  std::vector<int> store(331);
  int *p = store.data();
  View view{331, p};
#pragma acc data copy(p[0:331])
  {
    each(331, [=](int i) { p[i] = i; });
    each(331, [=](int i) { view.data[i] += view.size; });
  }
  CHECK_EACH(i, 331, store[i], i + 331);
  return ok();
}
