// Searches under kernels find the place that the serial loop does, whatever the ties and NaNs.
#include <math.h>

#include "../expect.h"

enum { ROWS = 37, COLUMNS = 301, N = ROWS * COLUMNS };
static double x[N];
static int a[N], out[N];

#define SEARCH(name, ...)                                                                                       \
  static long name(int on, int n, double start) {                                                               \
    double most = start;                                                                                        \
    unsigned least = -1;                                                                                        \
    long best = -1, other = 0, sum = 0;                                                                         \
    ACC(kernels if(on) copyin(x, a) copy(out))                                                                  \
    for (int i = 0; i < n; i++) { __VA_ARGS__; }                                                                \
    return best + 20011 * (other + 31 * sum) + (most == most ? 7 * (long)most : -3) + least % 101 + out[n / 2]; \
  }

SEARCH(first, if (x[i] > most) most = x[i], best = i) // info: Generating a search for the place of an extreme
SEARCH(last, if (most <= x[i]) most = x[i], best = i) // info: Generating a search
SEARCH(lowest, if (a[i] < least) least = a[i], best = i, other = a[i] + i) // info: Generating a search
SEARCH(masked, if (a[i] % 3 && fabs(x[i]) > most) most = fabs(x[i]), best = i) // info: Generating a search
SEARCH(with_a_load, if (x[i] < most) most = x[i], best = a[n - 1 - i]) // info: Generating a search
SEARCH(among_other_work, sum += a[i]; out[i] = i; if (x[i] > most) most = x[i], best = i) // info: Generating a search
SEARCH(in_a_nest, for (int j = n % 7; j >= 0; j--) if (x[(i + j) % N] > most) most = x[(i + j) % N], best = i, other = j) // info: Generating a search

// These need their order.
SEARCH(counts_leaders, if (x[i] > most) most = x[i], best = i, sum++) // info: Loop carried dependence
SEARCH(marks_leaders, if (x[i] > most) most = x[i], best = i, out[i] = 1) // info: Loop carried dependence
SEARCH(keeps_the_second, if (x[i] > most) most = x[i], other = best, best = i) // info: Loop carried dependence
SEARCH(raises_the_bar, if (x[i] > most) most = x[i] + 2, best = i) // info: Loop carried dependence
SEARCH(also_takes_others, if (x[i] > most || a[i] == 3) most = x[i], best = i) // info: Loop carried dependence

int main(void) {
  long (*searches[])(int, int, double) = {first, last, lowest, masked, with_a_load, among_other_work, in_a_nest,
                                          counts_leaders, marks_leaders, keeps_the_second, raises_the_bar, also_takes_others};
  for (int i = 0; i < N; i++) x[i] = i % 97 == 5 ? NAN : i * 7919 % 23 - 11, a[i] = i * 31 % 17 + 2;
  int sizes[] = {0, 3, 300, N};
  double starts[] = {-100, 11, NAN, 0};
  for (unsigned each = 0; each < sizeof searches / sizeof *searches; each++)
    for (int size = 0; size < 4; size++)
      for (int start = 0; start < 4; start++)
        CHECK(searches[each](1, sizes[size], starts[start]), searches[each](0, sizes[size], starts[start]));
  return ok();
}
