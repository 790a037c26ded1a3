// Reductions with no clause, in each of their spellings, and two that only look like one.
#include <algorithm>
#include <cmath>
#include <cstdio>

enum { N = 3000 };
static int a[N];
static long in_memory;

static void count_into(int n, const int *from, int *count) {
#pragma acc kernels present(from[0:n], count[0:1])
  for (int i = 0; i < n; i++) *count += from[i] > 50; // info: Loop is parallelizable if count does not overlap from
}

int main() {
  for (int i = 0; i < N; i++) a[i] = (i * 37 + 11) % 101;
  a[1234] = 500, a[2345] = -7, a[2346] = 500;
  int least = 1000, most = 0, peak = 0, at = -1, prefix = 0, sum = 0;
  float real = 0;
  unsigned char small = 0;
  bool found = false, all = true;
#pragma acc kernels copyin(a) copy(in_memory)
  {
    for (int i = 0; i < N; i++) least = std::min(least, a[i]);     // info: reduction(min:least)
    for (int i = 0; i < N; i++) most = a[i] > most ? a[i] : most;  // info: reduction(max:most)
    for (int i = 0; i < N; i++) real = fmax(real, a[i] * 0.5);     // info: reduction(max:real)
    for (int i = 0; i < N; i++) small += a[i];                     // info: reduction(+:small)
    for (int i = 0; i < N; i++) in_memory += a[i];                 // info: reduction(+:in_memory)
    for (int i = 0; i < N; i++) all &= a[i] >= 0;                  // info: Loop is parallelizable
    for (int i = 0; i < N; i++)                                    // info: Loop is parallelizable
      if (a[i] < 0) found = true;
    for (int i = 0; i < N; i++) // info: Generating a search
      if (a[i] > peak) peak = a[i], at = i;
    for (int i = 0; i < N; i++) { // info: line 36 uses the `prefix` that line 36 sets
      sum ^= prefix;
      prefix += a[i];
    }
  }
  long total = 0;
  int want_sum = 0;
  for (int i = 0; i < N; i++) want_sum ^= total, total += a[i];
  if (least != -7 || most != 500 || real != 250 || small != total % 256 || in_memory != total || all || !found ||
      peak != 500 || at != 1234 || prefix != total || sum != want_sum)
    return printf("got %d %d %g %d %ld %d %d %d %d\n", least, most, real, small, in_memory, all, found, peak, at), 1;

  // The second count is an element of the array, and passes 50 before the loop gets there.
  int count = 0, want = 0;
  a[N - 1] = 0;
  for (int i = 0; i < N - 1; i++) want += a[i] > 50;
#pragma acc data copy(a, count)
  count_into(N, a, &count), count_into(N, a, a + N - 1);
  if (count != want || a[N - 1] != want + 1) return printf("counted %d and %d of %d\n", count, a[N - 1], want), 1;
  puts("ok");
}
