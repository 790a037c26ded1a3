// Host-side checks for the test programs. The first one to fail prints what it got and wanted, and exits.
#ifndef EXPECT_H
#define EXPECT_H

#include <stdio.h>
#include <stdlib.h>

// A long double holds every 64-bit integer and every double exactly. A NaN never passes.
static inline void expect(long double got, long double want, double tolerance, const char *what, long index,
                          const char *function, int line) {
  long double slack = tolerance * (1 + (want < 0 ? -want : want));
  if (got == want || (got >= want - slack && got <= want + slack)) return;
  printf("%s, line %d: %s", function, line, what);
  if (index >= 0) printf(" at index %ld", index);
  printf(": got %.20Lg, want %.20Lg\n", got, want);
  exit(1);
}

#define CHECK(got, want) expect(got, want, 0, #got, -1, __func__, __LINE__)
#define CHECK_NEAR(got, want, tolerance) expect(got, want, tolerance, #got, -1, __func__, __LINE__)
// Checks for each `i` from 0 up to, but not including, `count`.
#define CHECK_EACH(i, count, got, want) \
  for (int i = 0; i < (count); i++) expect(got, want, 0, #got, i, __func__, __LINE__)

// A directive that can stand inside a macro, with the macros in it expanded.
#define ACC(...) PRAGMA(acc __VA_ARGS__)
#define PRAGMA(...) _Pragma(#__VA_ARGS__)

// Returns its argument, which the optimiser then no longer knows.
static inline int opaque(int value) {
  volatile int hidden = value;
  return hidden;
}

static inline int ok(void) {
  puts("ok");
  return 0;
}

#endif
