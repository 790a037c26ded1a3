// Inferred ranges stop where the subscripts do: the arrays here end at pages that can't be touched.
#include <stdio.h>
#include <sys/mman.h>

enum { PAGE = 4096, N = PAGE / sizeof(int) };

static int *fenced(void) {
  char *pages = mmap(0, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE);
  return (int *)(pages + PAGE);
}

static void smooth(int n, const int *x, int *y, const int *extra) {
#pragma acc parallel loop // info: implicit copyout(y[0:n])
  for (int i = 0; i < n; i++) {
    int sum = x[i];
    if (i > 0) sum += x[i - 1];
    if (i != n - 1) sum += x[i + 1];
    if (extra) sum += extra[i];
    y[i] = sum;
  }
}

// The elements in between must keep their values.
static void clear_odd(int n, int *y) {
#pragma acc kernels // info: implicit copy(y[1:
  for (int i = 1; i < n; i += 2) y[i] = 0;
}

// Both pointers lead to one array, and neither range starts at its origin.
static void copy_up(int half, const int *from, int *to) {
#pragma acc serial
  for (int i = 0; i < half; i++) to[half + i] = from[i];
}

int main(void) {
  int *x = fenced(), *y = fenced();
  for (int i = 0; i < N; i++) x[i] = i;
  smooth(0, x + N, y + N, 0);
  smooth(N, x, y, 0);
  clear_odd(N, y);
  copy_up(N / 2, y, y);
  for (int i = 0; i < N; i++) {
    int k = i % (N / 2), want = k % 2 ? 0 : k == 0 ? 1 : 3 * k;
    if (y[i] != want) return printf("%d: got %d, want %d\n", i, y[i], want), 1;
  }
  puts("ok");
}
