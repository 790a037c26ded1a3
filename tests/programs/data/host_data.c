// Checks that use_device gives device addresses of arrays and pointers, only inside the construct and when it applies.
#include <openacc.h>

#include "../expect.h"

static void add(int *device, int n, int value) {
#pragma acc parallel loop deviceptr(device)
  for (int i = 0; i < n; i++) device[i] += value;
}

int main(void) {
  int array[101] = {0}, *heap = calloc(101, sizeof *heap), *host = heap, other[3], *absent = other, *seen;
#pragma acc data copy(array, heap[0:101])
  {
#pragma acc host_data use_device(array, heap)
    {
      add(array, 101, 1);
      add(&heap[50], 51, 2);
      seen = heap;
    }
    CHECK(seen == acc_deviceptr(host), 1);
    CHECK(heap == host, 1);
#pragma acc host_data use_device(heap) if(opaque(0))
    seen = heap;
    CHECK(seen == host, 1);
#pragma acc host_data use_device(absent) if_present
    seen = absent;
    CHECK(seen == other, 1);
  }
  CHECK_EACH(i, 101, array[i], 1);
  CHECK_EACH(i, 101, heap[i], 2 * (i >= 50));
  free(heap);
  return ok();
}
