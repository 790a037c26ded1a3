#include <stdio.h>

static int save(int value) { return fclose(fopen("log", "w")) + value; }
int (*hook)(int) = save;

int main(void) {
  int out[8];
#pragma acc parallel loop
  for (int i = 0; i < 8; i++) out[i] = hook(i); // error-here: `save`
  return out[0];
}
