// A device's copy of a variable doesn't see what the host has done before the first region.
// flags: -mp=gpu
// targets: check gpu
// check: allow=stale
#include "../expect.h"

enum { N = 5000 };

#pragma omp declare target
int set = 1, unset, updated = 1;
double sparse[N] = {[1] = 2, [N - 1] = 3};
#pragma omp end declare target

static struct { int count; float weights[2]; } listed = {4, {5, 6}};
#pragma omp declare target(listed)

int linked = 1;
#pragma omp declare target link(linked)

int main(void) {
  set = unset = updated = linked = listed.count = 9;
  for (int i = 0; i < N; i++) sparse[i] = 9;
#pragma omp target update to(updated)
  int seen[5];
  double total = 0;
#pragma omp target map(seen, total, linked)
  {
    seen[0] = set, seen[1] = unset, seen[2] = updated, seen[3] = linked, seen[4] = listed.count;
    for (int i = 0; i < N; i++) total += sparse[i];
  }
  const int wanted[] = {1, 0, 9, 9, 4};
  CHECK_EACH(i, 5, seen[i], wanted[i]);
  CHECK(total, 5);
  CHECK(set, 9);
#pragma omp target update from(set)
  CHECK(set, 1);
  puts("ok");
}
