// A kernel reaches a host-only function through two callees.
#include <stdio.h>

static int can_open(const char *path) {
  return fopen(path, "r") != NULL; // error-here: fopen
}

static int weight(int i) { return i + can_open("weights.txt"); }

int main(void) {
  int a[100];
#pragma acc parallel loop copyout(a)
  for (int i = 0; i < 100; i++) a[i] = weight(i);
  return a[99];
}
