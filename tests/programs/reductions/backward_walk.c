// A reduction that walks backwards must still take each iteration once, at any count and step.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  long counts[] = {0, 1, 255, 257, 4099, 70001};
  for (int each = 0; each < 6; each++) {
    long n = counts[each], sum = 0, stepped = 0, expected = 0, expected_stepped = 0;
    long *a = malloc((n + 1) * sizeof *a), *b = malloc((n + 1) * sizeof *b);
    for (long i = 0; i < n; i++) a[i] = i * i % 1009, b[i] = i % 7 + 1;
    for (long i = 0; i < n; i++) expected += a[i] * b[i];
    for (int i = n - 1; i >= 0; i -= 3) expected_stepped += a[i] * b[i];
#pragma acc parallel loop reduction(+:sum) copyin(a[0:n], b[0:n])
    for (long i = 0; i < n; i++) sum += a[i] * b[i]; // info: runs backwards
#pragma acc parallel loop reduction(+:stepped) copyin(a[0:n], b[0:n])
    for (int i = n - 1; i >= 0; i -= 3) stepped += a[i] * b[i]; // info: runs backwards
    if (sum != expected || stepped != expected_stepped) return printf("wrong for %ld\n", n), 1;
    free(a), free(b);
  }
  puts("ok");
}
