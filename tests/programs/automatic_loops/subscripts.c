// Which affine subscripts are independent, which need a test, and what is said of the rest.
#include <stdio.h>
#include <string.h>

enum { N = 40, CELLS = 4 * N * N };
static int a[CELLS], want[CELLS], where[N];

// Runs the same text twice, the second time on the host.
static void loops(int on_device, int *restrict a, int n, int pitch, int shift) {
#pragma acc kernels copy(a[0:CELLS]) copyin(where) if(on_device)
  {
    for (int j = 0; j < n; j++) // info: Loop is parallelizable
      for (int i = 0; i < n; i++) a[j * n + i] += i - j;
    for (int j = 0; j < n; j++) // info: parallelizable if the strides and offsets of a
      for (int i = 0; i < n; i++) a[j * pitch + i] = a[j * pitch + i] * 3 % 101 + j;
    for (int i = 0; i < n; i++) a[2 * i] = a[2 * i + 3] + 1; // info: Loop is parallelizable
    for (int i = 0; i < n; i++) a[i] = a[i + n] + 2;         // info: Loop is parallelizable
    for (int i = 0; i < n; i++) a[i] = a[i + shift] + 3;     // info: parallelizable if
    for (int j = 0; j < n; j++)                              // info: Loop is parallelizable
      for (int i = j; i < n; i++) a[i * n + j] ^= i;
    for (unsigned i = 0; i < (unsigned)n; i++) a[n + i] = a[(i + 1) % (unsigned)n] + 1; // info: Loop is parallelizable
    for (int j = 1; j < n; j++) { // info: line 25 writes an element of `a` that line 24 can read
      for (int i = 0; i < n; i++) { // info: Loop is parallelizable
        int above = a[(j - 1) * n + i];
        a[j * n + i] += above % 7;
      }
    }
    for (int i = 0; i < n; i++) a[where[i]] = a[where[i]] * 2 % 97 + i; // info: add `loop independent`
    for (int i = 0; i < n; i++) {                                       // info: can end it early
      if (a[i] < 0) break;
      a[i]++;
    }
  }
}

int main(void) {
  const int cases[][2] = {{N, N}, {N + 3, 0}, {N - 1, 5}, {0, N - 1}};
  for (int c = 0; c < 4; c++) {
    for (int i = 0; i < CELLS; i++) a[i] = want[i] = i * 7 % 23, where[i % N] = i * i % 11;
    loops(1, a, N, cases[c][0], cases[c][1]);
    loops(0, want, N, cases[c][0], cases[c][1]);
    if (memcmp(a, want, sizeof a)) return printf("case %d differs\n", c), 1;
  }
  puts("ok");
}
