// A section of 2^45 bytes is larger than any device's memory.
// targets: check gpu
#include <stdlib.h>

int main(void) {
  char *volume = malloc(1);
  size_t bytes = (size_t)1 << 45;
#pragma acc enter data create(volume[0:bytes]) // error-here: volume
  return 0;
}
