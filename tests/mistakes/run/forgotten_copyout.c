// The result is only copied in, so the host never sees it.
#include <stdio.h>

int main(void) {
  int a[100] = {0};
#pragma acc parallel loop copyin(a)
  for (int i = 0; i < 100; i++) a[i] = i;
  puts(a[99] == 99 ? "ok" : "stale"); // error-here: the host read a[99], which the device changed, and which was never copied back // says: copyout(a)
  return 0;
}
