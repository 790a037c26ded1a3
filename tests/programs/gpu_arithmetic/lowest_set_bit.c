// A search for the lowest set bit starts there, and loops that only resemble it stay.
#include "../expect.h"

enum { N = 200 };

static int first(long word, int start, int end, int wanted) {
  for (int bit = start; bit < end; bit++)
    if (((word >> bit) & 1) == wanted) return bit + 1;
  return 0;
}

int main(void) {
  long words[N];
  int lowest[N], late[N], early[N], clear[N];
  for (int i = 0; i < N; i++) words[i] = 0x9e3779b97f4a7c15UL * i << i % 64;
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    lowest[i] = first(words[i], 0, 64, 1), late[i] = first(words[i], 9, 64, 1);
    early[i] = first(words[i], 0, 20, 1), clear[i] = first(words[i], 0, 64, 0);
  }
  CHECK_EACH(i, N, lowest[i], __builtin_ffsl(words[i]));
  CHECK_EACH(i, N, late[i], __builtin_ffsl(words[i] & -512));
  CHECK_EACH(i, N, early[i], __builtin_ffsl(words[i] & 0xfffff));
  CHECK_EACH(i, N, clear[i], __builtin_ffsl(~words[i]));
  return ok();
}
