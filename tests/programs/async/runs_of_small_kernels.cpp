// Checks long runs of small queued kernels that never repeat, with updates, waits, joins and pauses among them.
// flags: -pthread
#include <openacc.h>
#include <pthread.h>
#include <unistd.h>

#include "../expect.h"

enum { N = 301, THREADS = 3 };

#define UNPARENTHESISED(...) __VA_ARGS__
// Each step runs on the queue or on the host. Their order shows in the result.
#define STEP(clauses, ...)                                                     \
  if (on_device) {                                                             \
    ACC(parallel loop present(a[0:N + 1]) async(queue) UNPARENTHESISED clauses) \
    for (int i = 0; i < n; i++) { __VA_ARGS__ }                                \
  } else                                                                       \
    for (int i = 0; i < n; i++) { __VA_ARGS__ }                                \
  break

static unsigned next(unsigned *seed) { return (*seed = *seed * 1664525 + 1013904223) >> 8; }

static void steps(int on_device, unsigned *a, int queue, int count, unsigned seed) {
  unsigned &last = a[N];
  while (count--) {
    unsigned x = next(&seed), y = next(&seed), z = next(&seed);
    int n = 1 + next(&seed) % N;
    switch (next(&seed) % 6) {
    case 0: STEP((), a[i] = a[i] * 3 + x;);
    case 1: STEP((vector_length(32)), a[i] = (a[i] ^ x) * 5 + y - z * i;);
    case 2: STEP((num_gangs(2)), a[N - 1 - i] = a[N - 1 - i] * 7 + a[N];);
    case 3: STEP((), unsigned table[16]; for (int k = 0; k < 16; k++) table[k] = k * k * y; a[i] += table[a[i] % 16];);
    case 4: STEP((reduction(+:last)), last += i ^ z;);
    default:
      // Now and then it is slow, so that the host gets several batches ahead.
      n = 1, z = y % 64 ? 1 : 50000;
      STEP((seq num_gangs(1)), unsigned v = a[N]; for (unsigned k = 0; k < z; k++) v = (v >> 3) + v * 9 + k;
           a[N] = v + a[x % N];);
    }
  }
}

static void *work(void *argument) {
  int queue = *(int *)argument, other = queue + THREADS;
  unsigned *a = (unsigned *)calloc(N + 1, sizeof *a), want[N + 1] = {0}, seed = queue;
  // Only a real GPU has streams. The others are slow at this, and batch nothing.
  int rounds = acc_get_cuda_stream(99) ? 300 : 8;
#pragma acc data copyin(a[0:N + 1])
  for (int round = 0; round < rounds; round++) {
    int count = next(&seed) % (round % 5 ? 40 : 300);
    steps(1, a, queue, count, seed);
    switch (round % 6) {
    case 0: {
#pragma acc update self(a[0:N + 1]) async(queue)
      break;
    }
    case 1: {
#pragma acc update self(a[0:N + 1]) async(other) wait(queue)
      acc_wait(other);
      break;
    }
    case 2: usleep(300); // falls through
    case 3: {
#pragma acc update self(a[0:N + 1]) wait(queue)
      break;
    }
    case 4: {
      while (!acc_async_test(queue)) {}
#pragma acc update self(a[0:N + 1])
      break;
    }
    default:
      steps(0, want, 0, count, seed);
      acc_wait_async(queue, other);
      steps(1, a, other, count, ++seed);
      acc_wait_async(other, queue);
      acc_update_self_async(a, sizeof want, queue);
    }
    steps(0, want, 0, count, seed);
    acc_wait(queue);
    CHECK_EACH(i, N + 1, a[i], want[i]);
  }
  free(a);
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  int queues[THREADS] = {0, 0, 1};
  work(queues);
  for (int t = 0; t < THREADS; t++) CHECK(pthread_create(&threads[t], NULL, work, &queues[t]), 0);
  for (int t = 0; t < THREADS; t++) pthread_join(threads[t], NULL);
  return ok();
}
