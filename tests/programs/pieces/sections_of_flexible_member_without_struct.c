// Two sections of a flexible array member are reached when the struct itself is in no clause.
#include <stdio.h>
#include <stdlib.h>
struct series { long n, v[]; };
int main(void) {
  struct series *s = calloc(1, sizeof *s + 30 * sizeof(long));
  s->v[29] = 5;
#pragma acc parallel loop copyout(s->v[0:10]) copyin(s->v[20:10])
  for (int i = 0; i < 10; i++) s->v[i] = s->v[20 + i] + 1;
  if (s->v[9] != 6) return printf("%ld\n", s->v[9]), 1;
  puts("ok");
}
