// Checks acc_malloc, the memcpy routines, deviceptr on a data construct, and acc_map_data.
// targets: check gpu
#include <openacc.h>

#include "../expect.h"

int main(void) {
  int host[101], mirror[101] = {0}, *first = acc_malloc(sizeof host), *second = acc_malloc(sizeof host);
  for (int i = 0; i < 101; i++) host[i] = i;
  acc_memcpy_to_device(first, host, sizeof host);
#pragma acc data deviceptr(first)
  {
#pragma acc parallel loop
    for (int i = 0; i < 101; i++) first[i] *= 2;
  }
  acc_memcpy_device(second, first, sizeof host);
  acc_map_data(mirror, second, sizeof mirror);
#pragma acc parallel loop copy(mirror)
  for (int i = 0; i < 101; i++) mirror[i] += 1;
  acc_unmap_data(mirror);
  acc_memcpy_from_device(host, second, sizeof host);
  CHECK_EACH(i, 101, host[i], 2 * i + 1);
  CHECK_EACH(i, 101, mirror[i], 0);
  acc_free(first);
  acc_free(second);
  return ok();
}
