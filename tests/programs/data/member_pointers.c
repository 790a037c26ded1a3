// Checks that member pointers are attached when their targets are mapped, two levels deep, and restored afterwards.
#include "../expect.h"

struct Field {
  int n;
  double *values;
};
struct Model {
  struct Field inner, *outer;
  double total;
};

int main(void) {
  double first[101] = {0}, second[101] = {0};
  struct Field field = {101, second};
  struct Model model = {{101, first}, &field, 0}, *m = &model;
#pragma acc enter data copyin(m[0:1])
#pragma acc enter data copyin(m->inner.values[0:101], m->outer[0:1])
#pragma acc enter data create(m->outer->values[0:101])
#pragma acc parallel loop present(m[0:1])
  for (int i = 0; i < m->inner.n; i++) m->outer->values[i] = m->inner.values[i] += i;
#pragma acc serial present(m[0:1])
  m->total = m->outer->values[100];
#pragma acc exit data copyout(m->outer->values[0:101])
#pragma acc exit data copyout(m->inner.values[0:101], m->outer[0:1])
#pragma acc exit data copyout(m[0:1])
  CHECK(model.inner.values == first && model.outer == &field && field.values == second, 1);
  CHECK(model.total, 100);
  CHECK_EACH(i, 101, first[i], i);
  CHECK_EACH(i, 101, second[i], i);
#pragma acc data copy(field) copy(field.values[0:field.n])
#pragma acc parallel loop
  for (int i = 0; i < field.n; i++) field.values[i] *= 2;
  CHECK(field.values == second, 1);
  CHECK_EACH(i, 101, second[i], 2 * i);
  return ok();
}
