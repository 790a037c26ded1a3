// Uses each kind of record that compiled code gives the runtime. Its first region waits for `twice` until the link.
#include <openacc.h>

int twice(int);
int table[4] = {1, 2, 3, 4};
#pragma acc declare copyin(table)

long in_object(int *a, int n) {
  long sum = 0, scratch[2];
#pragma acc data present(a[0:n])
  {
#pragma acc parallel loop async(1) private(scratch)
    for (int i = 0; i < n; i++) scratch[i % 2] = twice(a[i]), a[i] = scratch[i % 2] + table[i % 4];
#pragma acc kernels wait(1)
    for (int round = 0; round < 2; round++)
      for (int i = 0; i < n; i++) sum += a[i];
#pragma acc update self(a[0:n])
#pragma acc host_data use_device(a)
    acc_memcpy_from_device(scratch, a, sizeof(int));
  }
  return sum;
}
