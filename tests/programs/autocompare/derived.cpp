// What lies beyond a base class is neither read as more objects of that class, nor hidden from the host's run.
// targets: check gpu // flags: -gpu=autocompare
#include "../expect.h"

enum { N = 3000 };

struct Shape {
  int id = 1;
  virtual void add(int i) = 0;
};

struct Sum : Shape {
  double *terms = new double[N];
  double total = 0;
  void add(int i) override {
    terms[i] += 1;
#pragma acc atomic
    total += 1.0 / (i + 1);
  }
};

int main() {
  Sum sum;
  Shape *shape = &sum;
  double *seen = new double[N];
  for (int i = 0; i < N; i++) sum.terms[i] = i;
#pragma acc data copy(sum, sum.terms[0:N])
#pragma acc parallel loop copyout(seen[0:N])
  for (int i = 0; i < N; i++) shape->add(i), seen[i] = static_cast<Sum *>(shape)->terms[i];
  CHECK_EACH(i, N, seen[i], i + 1);
  CHECK_NEAR(sum.total, 8.58375, 1e-5);
  return ok();
}
