// Three ways to count bits each become one instruction, and loops that only resemble them stay.
// ptx-count: 3 popc
#include "../expect.h"

enum { N = 200 };

int main(void) {
  unsigned long words[N];
  int cleared[N], shifted[N], indexed[N], low[N], length[N];
  for (int i = 0; i < N; i++) words[i] = i == 1 ? ~0UL : 0x9e3779b97f4a7c15UL * i;
#pragma acc serial
  for (int i = 0; i < N; i++) {
    int first = 0, second = 5, third = 0, fourth = 0, fifth = 0;
    for (unsigned long rest = words[i]; rest != 0; rest &= rest - 1) first++;
    for (unsigned rest = words[i]; rest; rest >>= 1) second += rest & 1;
    for (int bit = 0; bit < 64; bit++) third += (3 * words[i] >> bit) & 1;
    for (int bit = 0; bit < 40; bit++) fourth += (words[i] >> bit) & 1;
    for (unsigned long rest = words[i]; rest; rest >>= 1) fifth++;
    cleared[i] = first, shifted[i] = second, indexed[i] = third, low[i] = fourth, length[i] = fifth;
  }
  CHECK_EACH(i, N, cleared[i], __builtin_popcountl(words[i]));
  CHECK_EACH(i, N, shifted[i], 5 + __builtin_popcount(words[i]));
  CHECK_EACH(i, N, indexed[i], __builtin_popcountl(3 * words[i]));
  CHECK_EACH(i, N, low[i], __builtin_popcountl(words[i] << 24));
  CHECK_EACH(i, N, length[i], i ? 64 - __builtin_clzl(words[i]) : 0);
  return ok();
}
