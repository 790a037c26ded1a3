// Setting a bit-field reads its unset neighbours, which is no use of them.
#include <stdio.h>

int main(void) {
  struct {
    unsigned a : 3, b : 5, c : 9;
  } x[100];
#pragma acc parallel loop copyout(x)
  for (int i = 0; i < 100; i++) x[i].a = 1, x[i].b = 2, x[i].c = i;
  if (x[7].a == 1 && x[7].b == 2 && x[7].c == 7) puts("ok");
}
