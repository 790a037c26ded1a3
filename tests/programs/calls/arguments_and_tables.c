// Checks callees that pass and return structs, read constant tables and strings, or are defined after their use.
#include <string.h>

#include "../expect.h"

struct Small {
  float x, y;
};
struct Large {
  double values[5];
  char tag;
};

static int later(int i);
#pragma acc routine(later) seq

__attribute__((noinline)) static struct Small turn(struct Small s) { return (struct Small){-s.y, s.x}; }

__attribute__((noinline)) static struct Large shift(struct Large l, signed char by, unsigned short scale) {
  for (int k = 0; k < 5; k++) l.values[k] = l.values[k] * scale + by;
  return l;
}

static int look_up(int i) {
  static const short table[] = {3, -1, 4};
  static const char *const names[] = {"north", "south"};
  return table[i % 3] + names[i % 2][i % 5] + "gangway"[i % 7];
}

static double work(int i) {
  struct Large large, copy;
  memset(&large, 0, sizeof large);
  large.values[i % 5] = i;
  memcpy(&copy, &large, sizeof copy);
  struct Small small = turn((struct Small){i, 2});
  return shift(copy, -3, 60000).values[2] + copy.values[2] + small.x * small.y + look_up(i) + later(i);
}

int main(void) {
  double got[101];
#pragma acc parallel loop copyout(got)
  for (int i = 0; i < 101; i++) got[i] = work(i);
  CHECK_EACH(i, 101, got[i], work(i));
  return ok();
}

static int later(int i) { return 7 * i; }
