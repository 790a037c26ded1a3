// Checks pointers as counters: up, down, strided, over structs, and up to one past the mapped section.
#include "../expect.h"

enum { N = 211 };

struct Point {
  double x;
  int tag;
  char name[9];
};

int main(void) {
  int n = opaque(N), *a = calloc(n, sizeof *a), *end = a + n;
  static struct Point points[N];
#pragma acc data copy(a[0:n], points)
  {
#pragma acc parallel loop
    for (int *p = a; p < a + n; p++) *p += (int)(p - a);
#pragma acc parallel loop
    for (int *p = a + n - 1; p > a; p -= 3) *p += 1000;
#pragma acc parallel loop
    for (struct Point *p = points; p != points + N; ++p) p->tag = 2 * (int)(p - points);
#pragma acc parallel loop
    for (int *p = a; p < end; p++) *p += 5;
  }
  CHECK_EACH(i, n, a[i], i + 5 + (i > 0 && i % 3 == 0 ? 1000 : 0));
  CHECK_EACH(i, n, points[i].tag, 2 * i);
  free(a);
  return ok();
}
