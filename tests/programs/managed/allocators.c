// Every allocation function gives memory that kernels use with no clause, and that the C library can take over.
// flags: -gpu=managed
#define _GNU_SOURCE
#include "../expect.h"
#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <string.h>

// The subscripts come from memory, so no range is inferred.
static long sum(const int *values, int count) {
  int *order = malloc(count * sizeof *order);
  for (int i = 0; i < count; i++) order[i] = count - 1 - i;
  long total = 0;
#pragma acc parallel loop reduction(+ : total)
  for (int i = 0; i < count; i++) total += values[order[i]];
  free(order);
  return total;
}

static void use(int *values, int count, size_t alignment) {
  CHECK((uintptr_t)values % alignment, 0);
  CHECK(malloc_usable_size(values) >= count * sizeof *values, 1);
  for (int i = 0; i < count; i++) values[i] = 3;
  CHECK(sum(values, count), 3 * count);
  free(values);
}

static int *early;
__attribute__((constructor)) static void before_main(void) { early = malloc(40); }

int main(void) {
  use(early, 10, 16);
  use(malloc(6 << 20), 1000, 16);
  use(aligned_alloc(256, 1024), 256, 256);
  use(memalign(1 << 16, 400), 100, 1 << 16);
  use(valloc(400), 100, 4096);
  use(reallocarray(NULL, 7, sizeof(int)), 7, 16);
  void *block;
  CHECK(posix_memalign(&block, opaque(24), 8), EINVAL);
  CHECK(posix_memalign(&block, 64, 40000), 0);
  use(block, 10000, 64);

  int *zeros = calloc(10000, sizeof *zeros);
  CHECK(sum(zeros, 10000), 0);
  free(zeros);

  int *grown = NULL;
  for (int i = 0; i < 20000; i++) {
    grown = realloc(grown, (i + 1) * sizeof *grown);
    grown[i] = i;
  }
  CHECK(sum(grown, 20000), 19999L * 10000);
  grown = realloc(grown, 4 * sizeof *grown);
  CHECK(sum(grown, 4), 6);
  free(grown);

  // The C library grows a block of ours, and we grow one of its own.
  char text[] = "a line that is much longer than its buffer\n", *line = malloc(2), *printed;
  size_t room = 2;
  FILE *file = fmemopen(text, strlen(text), "r");
  CHECK(getline(&line, &room, file), strlen(text));
  fclose(file);
  CHECK(asprintf(&printed, "%d", 123), 3);
  char **words = malloc(3 * sizeof *words);
  words[0] = line, words[1] = realloc(printed, 100), words[2] = strdup("four");
  int letters = 0;
#pragma acc parallel loop reduction(+ : letters)
  for (int i = 0; i < 3; i++)
    for (const char *at = words[i]; *at; at++) letters++;
  CHECK(letters, strlen(text) + 3 + 4);
  for (int i = 0; i < 3; i++) free(words[i]);
  return ok();
}
