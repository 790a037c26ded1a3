// Each error reaches the callbacks with its code, and then ends the program. So each runs in a process of its own.
// targets: check gpu
#include <acc_callback.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../expect.h"

static int a[8], channel[2];

static void on_error(acc_callback_info *info, acc_event_info *event, acc_api_info *api) {
  acc_error_event_info *error = &event->error_event;
  int is_sound = error->valid_bytes == sizeof *error && error->implicit && strstr(error->error_message, "ERROR");
  int report[2] = {is_sound ? (int)error->error_code : -1, error->parent_construct};
  acc_shutdown(acc_device_current);
  CHECK(write(channel[1], report, sizeof report), sizeof report);
}

#define FAILS(code, construct, ...)                          \
  if (fork() == 0) {                                         \
    close(STDERR_FILENO);                                    \
    acc_callback_register(acc_ev_error, on_error, acc_reg);  \
    __VA_ARGS__;                                             \
    _exit(0);                                                \
  } else {                                                   \
    int status, report[2];                                   \
    wait(&status);                                           \
    CHECK(WIFEXITED(status) ? WEXITSTATUS(status) : -1, 1);  \
    CHECK(read(channel[0], report, sizeof report), 8);       \
    CHECK(report[0], acc_error_##code);                      \
    CHECK(report[1], acc_construct_##construct);             \
  }

int main(void) {
  CHECK(pipe(channel), 0);
  FAILS(not_present, update, ACC(update self(a)))
  FAILS(not_present, serial, ACC(serial present(a)) a[0] = 1)
  FAILS(partly_present, data, acc_create(a, 8); ACC(data copy(a)) a[0] = 1)
  FAILS(present, runtime_api, acc_create(a, 8); acc_map_data(a, acc_malloc(8), 8))
  FAILS(out_of_memory, runtime_api, acc_create(a, 1ul << 44))
  FAILS(invalid_data_section, enter_data, ACC(enter data copyin(a[0:opaque(-1)])))
  FAILS(invalid_async, wait, ACC(wait(opaque(-9))))
  FAILS(invalid_async, set, ACC(set default_async(opaque(-9))))
  FAILS(invalid_null_pointer, runtime_api, acc_copyin(NULL, 8))
  FAILS(invalid_argument, runtime_api, acc_wait_any(-1, a))
  FAILS(device_unavailable, wait, ACC(wait(devnum: 999: 1)))
  FAILS(device_unavailable, init, ACC(init device_num(999)))
  FAILS(device_type_unavailable, shutdown, ACC(shutdown device_type(radeon)))
  return ok();
}
