#include <stdlib.h>
int main(int argc, char **argv) {
  int depth[64];
#pragma acc parallel loop copyout(depth)
  for (int i = 0; i < 64; i++) {
    if (i == 40 + argc) abort(); // error-here: stopped
    depth[i] = i;
  }
  return depth[0];
}
