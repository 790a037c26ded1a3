// With no error callback, mistakes that do no harm get a warning, and the program goes on.
#include <openacc.h>
#include <stdio.h>

int main(void) {
  int cells[4] = {};
  acc_init(acc_device_radeon);
  if (acc_copyin(NULL, 8) != NULL) return 1;
  acc_update_self(NULL, 8);
  acc_unmap_data(NULL);
  acc_map_data(cells, cells, 0);
#pragma acc parallel loop async(-7)
  for (int i = 0; i < 4; i++) cells[i] = i;
#pragma acc wait(-7)
  acc_shutdown(acc_device_radeon);
  if (cells[3] == 3) puts("ok");
}
