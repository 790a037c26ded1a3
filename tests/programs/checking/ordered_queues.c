// Waits are transitive, queues may share what they only read, and threads may all write one value.
#include <stdio.h>

int main(void) {
  static double in[400], a[400], b[400], c[400];
  int found[1] = {0};
  for (int i = 0; i < 400; i++) in[i] = i;
#pragma acc data copyin(in) create(a, b) copyout(c) copy(found)
  {
    for (int part = 0; part < 4; part++) {
#pragma acc parallel loop async(10 + part)
      for (int i = 100 * part; i < 100 * (part + 1); i++) a[i] = in[i] + in[0];
#pragma acc wait(10 + part) async(1)
    }
#pragma acc parallel loop async(2) wait(1)
    for (int i = 0; i < 400; i++) b[i] = a[399 - i];
#pragma acc wait(2) async(3)
#pragma acc wait(3)
#pragma acc parallel loop
    for (int i = 0; i < 400; i++) {
      c[i] = a[i] + b[i];
      if (c[i] > 0) found[0] = 1;
    }
  }
  if (c[7] == 399 && found[0]) puts("ok");
}
