// Checks that a queued construct's own data and private storage live until it has run.
#include "../expect.h"

static void enqueue(int *out, const int *in, int n, int queue) {
  int work[67];
#pragma acc parallel loop gang private(work) copyin(in[0:n]) copyout(out[0:n]) async(queue)
  for (int block = 0; block < n; block += 67) {
#pragma acc loop vector
    for (int i = 0; i < 67; i++) work[i] = in[block + i] + queue;
#pragma acc loop vector
    for (int i = 0; i < 67; i++) out[block + i] = work[66 - i];
  }
}

int main(void) {
  static int in[5][201], out[5][201];
  for (int q = 0; q < 5; q++) {
    for (int i = 0; i < 201; i++) in[q][i] = 1000 * q + i;
    enqueue(out[q], in[q], 201, q);
  }
  for (int q = 4; q >= 0; q--) {
#pragma acc wait(q)
    CHECK_EACH(i, 201, out[q][i], 1001 * q + i / 67 * 67 + 66 - i % 67);
  }
  return ok();
}
