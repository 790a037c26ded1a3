// Checks host threads that at once start the runtime, map one table, and run the same reduction with and without queues.
// flags: -pthread
#include <pthread.h>

#include "../expect.h"

enum { THREADS = 5, N = 307 };

static int table[N];

static void *work(void *argument) {
  int id = *(int *)argument, own[N];
  for (int pass = 0; pass < 7; pass++) {
    long sum = 0;
#pragma acc data copyin(table) create(own)
    {
#pragma acc parallel loop async(id)
      for (int i = 0; i < N; i++) own[i] = table[i] + id + pass;
#pragma acc parallel loop reduction(+:sum) wait(id)
      for (int i = 0; i < N; i++) sum += own[i];
    }
    CHECK(sum, N * (N - 1) / 2 + N * (id + pass));
  }
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  int ids[THREADS];
  for (int i = 0; i < N; i++) table[i] = i;
  for (int t = 0; t < THREADS; t++) {
    ids[t] = t;
    CHECK(pthread_create(&threads[t], NULL, work, &ids[t]), 0);
  }
  for (int t = 0; t < THREADS; t++) pthread_join(threads[t], NULL);
  return ok();
}
