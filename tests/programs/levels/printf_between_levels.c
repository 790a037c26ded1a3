// Checks that printf between levels prints once: the pieces must join into exactly the line below.
// output: <ww><ww>
#include "../expect.h"

int main(void) {
  int a[2][2][67];
#pragma acc parallel loop gang num_gangs(1) num_workers(2) vector_length(64) copyout(a)
  for (int g = 0; g < 2; g++) {
    printf("<");
#pragma acc loop worker
    for (int w = 0; w < 2; w++) {
      printf("%c", 'w');
#pragma acc loop vector
      for (int v = 0; v < 67; v++) a[g][w][v] = v;
    }
    printf(">");
  }
  puts("");
  CHECK_EACH(v, 67, a[1][1][v], v);
  return ok();
}
