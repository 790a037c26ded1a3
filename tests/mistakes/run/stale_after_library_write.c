// A library changes present data where no compiled code sees it.
#include <stdio.h>

int main(void) {
  int settings[2] = {0, 0}, out[100];
#pragma acc data copyin(settings)
  {
    sscanf("7", "%d", &settings[1]);
#pragma acc parallel loop copyout(out)
    for (int i = 0; i < 100; i++) out[i] = i * settings[1]; // error-here: a kernel read settings[1], which the host has changed
  }
}
