// Checks atomics on bools, enumerations, pointers and 128-bit integers, with conversions, and under `if`.
#include <stdbool.h>

#include "../expect.h"

enum { N = 200 };

static void narrow(void) {
  bool any = false, flips = false;
  enum { LOW, HIGH = 1000 } level = LOW;
  int slots[N] = {0}, halves = 0;
  struct { int *next; } cursor;
  float tenths = 0;
#pragma acc data copy(slots, any, flips, level, halves, tenths) create(cursor)
  {
#pragma acc serial
    cursor.next = slots;
#pragma acc parallel loop
    for (int i = 0; i < N; i++) {
      int *mine;
#pragma acc atomic
      any |= i == 77 ? 256 : 0;
#pragma acc atomic
      flips ^= i < 33;
#pragma acc atomic
      level += 2;
#pragma acc atomic
      halves += 1.5;
#pragma acc atomic
      tenths = (long)i + tenths;
#pragma acc atomic capture
      mine = cursor.next++;
      *mine += 1;
    }
  }
  CHECK(any, 1), CHECK(flips, 1), CHECK(level, 2 * N), CHECK(halves, N), CHECK(tenths, N * (N - 1) / 2);
  CHECK_EACH(k, N, slots[k], 1);
}

static void wide(void) {
  unsigned __int128 sum = 0, step = ~0ull;
  int taken[N] = {0};
#pragma acc parallel loop copy(sum)
  for (int i = 0; i < N; i++) {
    unsigned __int128 before;
#pragma acc atomic capture
    { before = sum; sum += step; }
    taken[-(unsigned long long)before]++;
  }
  CHECK((unsigned long long)(sum >> 64), N - 1), CHECK(-(unsigned long long)sum, N);
  CHECK_EACH(k, N, taken[k], 1);
}

static void conditional(int is_shared) {
  int counts[N] = {0}, seen[N], asked = 0;
#pragma acc parallel loop copy(asked)
  for (int i = 0; i < N; i++) {
#pragma acc atomic capture if(is_shared)
    seen[i] = counts[is_shared ? 0 : i] += 3;
#pragma acc atomic if(i >= 0)
    asked = 1 + asked;
  }
  long total = 0;
  for (int i = 0; i < N; i++) total += seen[i];
  CHECK(total, is_shared ? 3 * N * (N + 1) / 2 : 3 * N);
  CHECK_EACH(k, N, counts[k], is_shared ? (k ? 0 : 3 * N) : 3);
  CHECK(asked, N);
}

int main(void) {
  narrow();
  wide();
  conditional(opaque(1));
  conditional(opaque(0));
  return ok();
}
