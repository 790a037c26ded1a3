// The host changes present data, and the device goes on with the old values.
#include <stdio.h>

int main(void) {
  int a[100] = {0}, sum = 0;
#pragma acc data copyin(a)
  {
    for (int i = 0; i < 100; i++) a[i] = 1; // error-here: the host wrote it
#pragma acc parallel loop reduction(+:sum)
    for (int i = 0; i < 100; i++) sum += a[i]; // error-here: which the host has changed // says: `update device(a)`
  }
  puts(sum == 100 ? "ok" : "stale");
  return 0;
}
