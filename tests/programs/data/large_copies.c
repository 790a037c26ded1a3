// Checks large copies of odd sizes at odd addresses, on and off queues, from several threads, and around a fork.
// targets: check gpu
// flags: -pthread
#include <openacc.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../expect.h"

enum { MIB = 1 << 20, THREADS = 3, MARGIN = 128, STRIDE = 65521 };

// Only on a real GPU does the way of a copy depend on how much has been copied.
static int is_gpu;

static unsigned char pattern(long i, int salt) { return (i * 2654435761u >> 13) + salt; }

static void round_trip(long size, int skew, int queue) {
  unsigned char *block = malloc(size + MARGIN), *a = block + skew;
  memset(block, 0xee, size + MARGIN);
  for (long i = 0; i < size; i++) a[i] = pattern(i, skew);
#pragma acc enter data create(a[0:size]) async(queue)
  // The upload must come after this kernel and before the next.
#pragma acc parallel loop present(a[0:size]) async(queue)
  for (long i = 0; i < size; i += STRIDE) a[i] = 0;
#pragma acc update device(a[0:size]) async(queue)
  if (is_gpu) memset(a, 0, size);
#pragma acc parallel loop present(a[0:size]) async(queue)
  for (long i = 0; i < size; i += STRIDE) a[i] += 1;
#pragma acc exit data copyout(a[0:size]) async(queue)
  acc_wait(queue);
  for (long i = 0; i < size; i += STRIDE) a[i] -= 1;
  for (long i = 0; i < size; i++)
    if (a[i] != pattern(i, skew)) expect(a[i], pattern(i, skew), 0, "a[i]", i, __func__, __LINE__);
  CHECK_EACH(i, MARGIN, block[i < skew ? i : i + size], 0xee);
  free(block);
}

static void *work(void *argument) {
  static const long sizes[] = {4095, 4097, 2 * MIB - 1, 2 * MIB, 2 * MIB + 1, 7 * MIB + 4099, 45 * MIB + 13};
  for (int s = 0; s < (is_gpu ? 7 : 5); s++) round_trip(sizes[s], 1 + s * 17, *(int *)argument);
  return NULL;
}

// Parts of rows, each large enough to be copied as if it were alone.
static void long_rows(void) {
  enum { ROWS = 3, WIDTH = 3 * MIB };
  static char grid[ROWS][WIDTH];
#pragma acc data copy(grid)
  {
    memset(grid, 1, sizeof grid);
#pragma acc update device(grid[1:2][5:WIDTH - 9])
  }
  for (int r = 0; r < ROWS; r++)
    for (int c = 0; c < WIDTH; c++)
      if (grid[r][c] != (r >= 1 && c >= 5 && c < WIDTH - 4)) CHECK(r * WIDTH + c, -1);
}

int main(void) {
  pthread_t threads[THREADS];
  int queues[THREADS] = {acc_async_sync, 1, 2}, status;
  is_gpu = acc_get_cuda_stream(99) != NULL;
  if (is_gpu) round_trip(260 * MIB + 1, 3, acc_async_sync);
  work(&queues[0]);
  if (fork() == 0) exit(0);
  wait(&status);
  CHECK(status, 0);
  work(&queues[1]);
  long_rows();
  for (int t = 0; t < THREADS; t++) CHECK(pthread_create(&threads[t], NULL, work, &queues[t]), 0);
  for (int t = 0; t < THREADS; t++) pthread_join(threads[t], NULL);
  return ok();
}
