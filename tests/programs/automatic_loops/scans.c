// Loops under kernels that only running totals keep in order. Each must leave what the host's run of it does.
#include <math.h>
#include <string.h>

#include "../expect.h"

enum { MOST = 20011 };
static struct Data {
  int a[MOST + 1], b[2 * MOST + 2], c[MOST + 1];
  double x[MOST], y[MOST];
} got, want;

#define LOOP(name, qualifier, ...)                                                                                                  \
  static long name(int on, int n, int *qualifier a, int *qualifier b, int *qualifier c, double *qualifier x, double *qualifier y) { \
    int count = 0, other = n - 1;                                                                                                   \
    double sum = 2;                                                                                                                 \
    ACC(kernels if(on) present(a[0:n], b[0:2 * n], c[0:n], x[0:n], y[0:n]))                                                         \
    for (int i = 0; i < n; i++) { __VA_ARGS__; }                                                                                    \
    return count + 100003L * other + (long)sum;                                                                                     \
  }

LOOP(inclusive, restrict, y[i] = sum += x[i]) // info: Loop is parallelized as a scan of sum, in two passes
LOOP(exclusive_in_place, restrict, int own = a[i]; a[i] = count; count -= own) // info: scan of count
LOOP(products, restrict, if (a[i] % 3) sum += x[i] * a[i]; y[i] = 2 * sum) // info: scan of sum
LOOP(compaction, restrict, if (a[i] > 2) b[count++] = i) // info: scan of count
LOOP(pairs, restrict, if (a[i] < 0) { ++count; b[2 * count] = i; b[2 * count + 1] = b[2 * count] + a[i]; }) // info: scan of count
LOOP(from_both_ends, restrict, if (a[i] & 1) b[count++] = i; else c[other--] = i, sum += x[i]) // info: scan of
LOOP(rounded_test, restrict, if (sqrt(x[i] * x[i] + 0.1 * a[i] * a[i]) > 2.5) y[count++] = x[i]) // info: scan of count
LOOP(may_overlap, , if (a[i] > 0) b[count++] = a[i]) // info: scan of count, in two passes, if
LOOP(through_memory, restrict, c[i + 1] = c[i] + a[i]) // info: scan of c
LOOP(tests_the_total, restrict, sum += x[i]; if (sum > 50) b[i] = a[i]) // info: scan of sum

// These need their order.
LOOP(bounded, restrict, if (a[i] > 0 && count < 300) b[count++] = i) // info: Loop carried dependence of count
LOOP(compaction_in_place, restrict, if (a[i] > 0) a[count++] = a[i]) // info: which is tested at launch
LOOP(stores_always, restrict, b[count] = i; count += a[i] > 0) // info: Loop carried dependence of b
LOOP(overlapping_slots, restrict, if (a[i] > 0) { b[count] = i; b[count + 1] = -i; count++; }) // info: Loop carried dependence of b
LOOP(reads_the_slot_before, restrict, if (a[i] > 0) { count++; b[count] = (b[count - 1] + i) % 1000; }) // info: Loop carried dependence of b
LOOP(damped, restrict, y[i] = sum = (int)(0.5 * sum) + x[i]) // info: Loop carried dependence of sum
LOOP(starts_again, restrict, count = a[i] == 0 ? 0 : count + 1; b[i] = count) // info: Loop carried dependence of count
LOOP(adds_what_it_has_stored, , b[i] = i % 5; count += a[i]; c[i] = count) // info: Loop carried dependence of count

// The host repeats this one, with the parallel loop beside it.
static long in_steps(int on, int n, int *restrict a, int *restrict b, int *c, double *x, double *y) {
  int count = n;
#pragma acc kernels if (on) present(a[0:n], b[0:n])
  for (int step = 0; step < 3; step++) {
    int left = count;
    count = 0;
    for (int i = 0; i < left; i++) // info: scan of count
      if (a[i] * 0.3 > step * 0.4) b[count++] = a[i];
    for (int i = 0; i < count; i++) a[i] = b[i];
  }
  return count;
}

static long run(long (*loop)(int, int, int *, int *, int *, double *, double *), int on, int n, int overlap, struct Data *d) {
  memset(d, 0, sizeof *d);
  for (int i = 0; i < MOST; i++) d->a[i] = d->b[i] = i * 7919 % 13 - 5, d->x[i] = i * 31 % 9 - 3.75;
  long result;
#pragma acc data copy(d[0:1]) if (on)
  result = loop(on, n, overlap ? d->b + overlap - 1 : d->a, d->b + (overlap == 1), d->c, d->x, d->y);
  return result;
}

#define SAME(loop, n, overlap) \
  CHECK(run(loop, 1, n, overlap, &got), run(loop, 0, n, overlap, &want)), CHECK(memcmp(&got, &want, sizeof got), 0)

int main(void) {
  int sizes[] = {0, 1, 17, 512, 513, MOST};
  for (int each = 0; each < 6; each++) {
    int n = sizes[each];
    SAME(inclusive, n, 0), SAME(exclusive_in_place, n, 0), SAME(products, n, 0), SAME(compaction, n, 0), SAME(pairs, n, 0);
    SAME(from_both_ends, n, 0), SAME(rounded_test, n, 0), SAME(through_memory, n, 0), SAME(tests_the_total, n, 0);
    SAME(may_overlap, n, 0), SAME(may_overlap, n, 1), SAME(may_overlap, n, 2), SAME(in_steps, n, 0);
  }
  SAME(bounded, 900, 0), SAME(compaction_in_place, 900, 0), SAME(stores_always, 900, 0), SAME(overlapping_slots, 900, 0);
  SAME(reads_the_slot_before, 900, 0), SAME(damped, 900, 0), SAME(starts_again, 900, 0), SAME(adds_what_it_has_stored, 900, 0);
  return ok();
}
