// Private arrays of run-time size: one that a warp's threads can interleave, beside one that they can't.
#include <string.h>

#include "../expect.h"

enum { COLUMNS = 1003 };

int main(void) {
  int levels = opaque(37);
  static long totals[COLUMNS];
#pragma acc parallel loop gang vector // info: one copy for each thread, interleaved
  for (int column = 0; column < COLUMNS; column++) {
    short marks[levels];
    long running[levels];
    float halves[levels + 1];
    memset(marks, column % 3, sizeof marks);
    running[0] = column, halves[levels] = 0.5;
    for (int level = 1; level < levels; level++) running[level] = running[level - 1] + marks[level];
    for (int level = levels - 1; level >= 0; level--) halves[level] = halves[level + 1] + 0.5f;
    totals[column] = running[column % levels] + 2 * halves[column % 7];
  }
  CHECK_EACH(at, COLUMNS, totals[at], at + at % 37 * (at % 3) * 257 + 38 - at % 7);
  return ok();
}
