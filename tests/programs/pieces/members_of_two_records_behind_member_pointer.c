// Members of two records of an array behind a member pointer are reached.
#include <stdio.h>
#include <stdlib.h>
struct part { long a[8], *v; };
struct mesh { long n; struct part *parts; };
int main(void) {
  struct mesh *m = malloc(sizeof *m);
  m->parts = calloc(3, sizeof(struct part));
  m->parts[2].a[7] = 5;
#pragma acc parallel loop copy(m->parts[0].a[0:8]) copyin(m->parts[2].a[6:2])
  for (int i = 0; i < 8; i++) m->parts[0].a[i] = m->parts[2].a[6 + i % 2];
  if (m->parts[0].a[7] != 5) return printf("%ld\n", m->parts[0].a[7]), 1;
  puts("ok");
}
