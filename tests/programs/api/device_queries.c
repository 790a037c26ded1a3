// Checks that the device queries agree with each other and with acc_on_device in a kernel.
// targets: host multicore check gpu
#include <openacc.h>

#include "../expect.h"

#if _OPENACC < 201111
#error _OPENACC must give the version of the standard
#endif

int main(void) {
  acc_device_t type = acc_get_device_type();
  acc_init(type);
  int count = acc_get_num_devices(type), number = acc_get_device_num(type), on_type, on_host, off_host;
  CHECK(number >= 0 && number < count, 1);
  CHECK(acc_get_num_devices(acc_device_host), 1);
  CHECK(!!acc_on_device(acc_device_host), 1);
  CHECK(acc_on_device(acc_device_not_host), 0);
#pragma acc serial copyout(on_type, on_host, off_host)
  {
    on_type = !!acc_on_device(type);
    on_host = !!acc_on_device(acc_device_host);
    off_host = !!acc_on_device(acc_device_not_host);
  }
  CHECK(on_type, 1);
  CHECK(on_host, type == acc_device_host);
  CHECK(off_host, !on_host);
  CHECK(acc_get_property_string(number, type, acc_property_name) != NULL, 1);
  acc_shutdown(type);
  return ok();
}
