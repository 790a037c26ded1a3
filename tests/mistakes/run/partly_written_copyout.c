// The kernel leaves the ends alone, and copyout overwrites them on the host.
#include <stdio.h>

int main(void) {
  double edge[100] = {5};
#pragma acc parallel loop copyout(edge) // error-here: it was copied back
  for (int i = 1; i < 99; i++) edge[i] = i;
  double first = edge[0]; // error-here: the host read edge[0], which was copied back // says: copy(edge)
  printf("%g\n", first);
}
