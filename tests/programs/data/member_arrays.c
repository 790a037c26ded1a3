// Checks clauses that name only a member array: through a pointer, flexible, or beside one that is also used.
#include "../expect.h"

struct Fixed {
  int n;
  double cells[100];
};

struct Flexible {
  int n;
  double cells[];
};

struct Two {
  double first[4], second[4];
} global;

int main(void) {
  int n = 100;
  struct Fixed *fixed = malloc(sizeof *fixed);
#pragma acc parallel loop copy(fixed->cells[0:n])
  for (int i = 0; i < n; i++) fixed->cells[i] = i;
  CHECK_EACH(i, n, fixed->cells[i], i);

  struct Flexible *flexible = malloc(sizeof *flexible + n * sizeof(double));
#pragma acc parallel loop copy(flexible->cells[0:n])
  for (int i = 0; i < n; i++) flexible->cells[i] = i;
  CHECK_EACH(i, n, flexible->cells[i], i);

  struct Two local = {{2, 2, 2, 2}, {1, 2, 3, 4}};
  global = local;
#pragma acc parallel loop copy(local.first)
  for (int i = 0; i < 4; i++) local.first[i] = local.second[i] - local.second[1];
  CHECK_EACH(i, 4, local.first[i], i - 1);

#pragma acc parallel loop copy(global.first)
  for (int i = 0; i < 4; i++) global.first[i] += global.second[i];
  CHECK_EACH(i, 4, global.first[i], i + 3);
  return ok();
}
