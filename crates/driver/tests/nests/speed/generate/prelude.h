#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static inline long max(long left, long right) { return left > right ? left : right; }
static inline long min(long left, long right) { return left < right ? left : right; }

static unsigned long noise, digest;
static int launches;

// From -4 to 4.
#define input() ((int)(((noise = noise * 6364136223846793005u + 1442695040888963407u) >> 32) * 9 >> 32) - 4)
// As an integer, so that the sign of a zero doesn't count.
#define absorb(value) (digest = (digest ^ digest >> 29) * 1099511628211u + (unsigned long)(long)(value))

#define ALLOCATE(Element, name, length, before)                                     \
  long name##_skew = skewed * _Alignof(Element);                                    \
  long name##_bytes = name##_skew + max(length, 1) * sizeof(Element);               \
  char *name##_memory = aligned_alloc(64, (name##_bytes + 63) / 64 * 64);           \
  Element *name = (Element *)(name##_memory + name##_skew) + before

// Notices of launches go to the same stream.
static void begin(void) { fprintf(stderr, "size %d\n", ++launches); }

static void report(const char *name, long value) { printf("size %d: %s %ld\n", launches, name, value); }

static long take_digest(void) {
  long taken = digest;
  digest = 0;
  return taken;
}
