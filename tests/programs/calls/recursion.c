// Checks direct and mutual recursion, with a local whose address goes down the calls.
#include "../expect.h"

#pragma acc routine seq
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static int is_odd(int n);
static int is_even(int n) { return n == 0 || is_odd(n - 1); }
static int is_odd(int n) { return n != 0 && is_even(n - 1); }

static void count(int depth, int *total) {
  int below = 0;
  if (depth > 0) count(depth - 1, &below);
  *total += below + depth;
}

int main(void) {
  int a[67], b[67], c[67] = {0};
#pragma acc parallel loop
  for (int i = 0; i < 67; i++) {
    a[i] = fibonacci(i % 9);
    b[i] = is_even(i % 8);
    count(i % 7, &c[i]);
  }
  CHECK_EACH(i, 67, a[i], fibonacci(i % 9));
  CHECK_EACH(i, 67, b[i], i % 2 == 0);
  CHECK_EACH(i, 67, c[i], i % 7 * (i % 7 + 1) / 2);
  return ok();
}
