// The loop is declared parallel, but each iteration reads what the one before it writes.
#include <stdio.h>

#pragma acc routine seq
static void accumulate(int *level, int i) {
  level[i] += level[i - 1]; // error-here: a race: a kernel read level[ // says: make the loop `seq`
}

int main(void) {
  static int level[1000] = {1};
#pragma acc parallel loop copy(level)
  for (int i = 1; i < 1000; i++) accumulate(level, i);
  printf("%d\n", level[999]);
}
