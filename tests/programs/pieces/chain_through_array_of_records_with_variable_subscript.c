// Only the arrays at the ends are named, and the kernel picks the record with a subscript that varies.
#include <stdio.h>
#include <stdlib.h>
struct part { long *w, *v; };
struct mesh { long *x; struct part *parts; };
struct model { struct mesh *mesh; long *out; } m;
int main(void) {
  m.mesh = malloc(sizeof *m.mesh);
  m.mesh->parts = calloc(2, sizeof(struct part));
  for (int k = 0; k < 2; k++) m.mesh->parts[k].v = calloc(8, sizeof(long));
  m.out = calloc(16, sizeof(long));
  m.mesh->parts[1].v[7] = 5;
#pragma acc parallel loop copy(m.out[0:16]) copyin(m.mesh->parts[0].v[0:8], m.mesh->parts[1].v[0:8])
  for (int i = 0; i < 16; i++) m.out[i] = m.mesh->parts[i / 8].v[i % 8];
  if (m.out[15] != 5) return printf("%ld\n", m.out[15]), 1;
  puts("ok");
}
