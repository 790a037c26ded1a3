// Checks continue (also past a local array), switch, goto, while, do, and a break that leaves only an inner loop.
#include "../expect.h"

#define BODY(out) \
  if (i % 11 == 0) continue; \
  int digits[4], rest = i, count = 0; \
  do digits[count++] = rest % 10; while (rest /= 10); \
  if (digits[0] == 7) continue; \
  switch (digits[count - 1]) { \
    case 1: out[i] += 10; __attribute__((fallthrough)); \
    case 2: out[i] += 20; break; \
    case 3: continue; \
    default: out[i] += 1; \
  } \
  for (int d = 2;; d++) \
    if (i % d == 0 || d > 40) { out[i] += 100 * d; break; } \
  if (i % 4 == 0) goto out##_done; \
  while (count--) out[i] += digits[count]; \
  out##_done: out[i]++;

int main(void) {
  int got[523] = {0}, want[523] = {0};
#pragma acc parallel loop copy(got)
  for (int i = 0; i < 523; i++) { BODY(got) }
  for (int i = 0; i < 523; i++) { BODY(want) }
  CHECK_EACH(i, 523, got[i], want[i]);
  return ok();
}
