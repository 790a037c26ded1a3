// What became of each call, and what a kernel uses.
static int square(int x) { return x * x; }
static int norm(int x, int y) { return square(x) + square(y); }
static int steps(int n) { return n < 2 ? 0 : 1 + steps(n / 2) + steps(n % 2); }

int main(void) {
  int a[100];
#pragma acc parallel loop // info: registers and // info: for an occupancy of
  for (int i = 0; i < 100; i++) {
    a[i] = norm(i, 1); // info: norm inlined, with square
    a[i] += steps(8 + i % 2); // info: Calling steps, which is not inlined
  }
  return a[99];
}
