// The subscripts of `table` come from memory, so its range can't be inferred.
#include <stdlib.h>

int main(void) {
  int n = 100, *where = calloc(n, sizeof(int)), *table = calloc(n, sizeof(int)), *to = calloc(n, sizeof(int));
#pragma acc parallel loop // error-here: copy(table[0:n])
  for (int i = 0; i < n; i++) to[i] = table[where[i]];
  return to[0];
}
