// Checks that a call between levels runs once, and that all lanes get its result and what it wrote through a pointer.
#include "../expect.h"

struct Pair {
  double scale;
  char tag;
};

__attribute__((noinline)) static int next(int *counter) { return ++*counter; }
__attribute__((noinline)) static void split(int n, int *tens, int *units) { *tens = n / 10, *units = n % 10; }
__attribute__((noinline)) static struct Pair pair(int *counter) { return (struct Pair){0.5 * ++*counter, 3}; }

int main(void) {
  int gang_calls[3] = {10, 20, 30}, worker_calls[3][5] = {{0}};
  double a[3][5][71];
#pragma acc parallel loop gang num_gangs(2) num_workers(2) vector_length(64)
  for (int g = 0; g < 3; g++) {
    int ticket = next(&gang_calls[g]);
#pragma acc loop worker
    for (int w = 0; w < 5; w++) {
      int tens, units;
      split(ticket + w, &tens, &units);
      struct Pair p = pair(&worker_calls[g][w]);
#pragma acc loop vector
      for (int v = 0; v < 71; v++) a[g][w][v] = 1000 * tens + 100 * units + p.scale * v + p.tag;
    }
  }
  for (int g = 0; g < 3; g++) {
    CHECK(gang_calls[g], 10 * g + 11);
    CHECK_EACH(w, 5, worker_calls[g][w], 1);
    for (int w = 0; w < 5; w++) CHECK_EACH(v, 71, a[g][w][v], 1000 * (g + 1) + 100 * (w + 1) + 0.5 * v + 3);
  }
  return ok();
}
