// flags: -acc=noautopar
#include <stdio.h>

int main(void) {
  static int a[50][60];
#pragma acc parallel loop copyout(a)
  for (int j = 0; j < 50; j++)
    for (int i = 0; i < 60; i++) a[j][i] = i * j; // info: -acc=noautopar is given
#pragma acc kernels copy(a)
  for (int j = 0; j < 50; j++) a[j][59]++; // info: Loop is parallelizable
  if (a[49][59] != 49 * 59 + 1) return printf("got %d\n", a[49][59]), 1;
  puts("ok");
}
