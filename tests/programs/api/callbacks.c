// The events of chapter 5, what their callbacks are told, and the rules of registration.
#include <acc_prof.h>
#include <string.h>

#include "../expect.h"

enum { n = 100 };
static int a[n], b[n];
static char trace[400];
static int line, is_separate;

static void expect_trace(const char *separate, const char *shared) {
  const char *want = is_separate ? separate : shared;
  if (strcmp(trace, want)) printf("got  %s\nwant %s\n", trace, want), exit(1);
  trace[0] = 0;
}

// A capital starts what its small letter ends. A quote marks an implicit event.
static void record(acc_prof_info *info, acc_event_info *event, acc_api_info *api) {
  static const char letters[] = "?IiSs!+-@#EeXxUuCcLlPpGgWw";
  char letter = letters[info->event_type];
  sprintf(trace + strlen(trace), "%c%s", letter, event->other_event.implicit ? "'" : "");
  CHECK(event->event_type, info->event_type);
  CHECK(info->valid_bytes, sizeof *info);
  CHECK(api->valid_bytes, sizeof *api);
  CHECK(info->version, _OPENACC);
  CHECK(info->device_type, acc_get_device_type());
  CHECK(api->device_type, info->device_type);
  CHECK(info->thread_id, 0);
  int is_end = letter >= 'a' && letter <= 'z';
  CHECK((size_t)event->other_event.tool_info, is_end ? info->event_type - 1 : 0);
  event->other_event.tool_info = (void *)(size_t)info->event_type;
}

static void created(acc_prof_info *info, acc_event_info *event, acc_api_info *api) {
  acc_data_event_info *data = &event->data_event;
  CHECK(data->valid_bytes, sizeof *data);
  CHECK(data->parent_construct, acc_construct_enter_data);
  CHECK(strcmp(data->var_name, "a[2:10]"), 0);
  CHECK(data->bytes, 10 * sizeof *a);
  CHECK(data->host_ptr == a + 2, 1);
  CHECK(data->device_ptr == acc_deviceptr(a + 2), 1);
  CHECK(info->async, 5);
}

static void launched(acc_prof_info *info, acc_event_info *event, acc_api_info *api) {
  acc_launch_event_info *launch = &event->launch_event;
  CHECK(launch->valid_bytes, sizeof *launch);
  CHECK(launch->parent_construct, acc_construct_parallel);
  CHECK(strstr(launch->kernel_name, "events") != NULL, 1);
  CHECK(launch->num_gangs, 3);
  CHECK(launch->vector_length, is_separate ? 64 : 1);
  CHECK(launch->num_gangs_per_dim[0], 1);
  CHECK(launch->num_gangs_per_dim[1], 3);
  CHECK(strstr(info->src_file, "callbacks.c") != NULL, 1);
  CHECK(strcmp(info->func_name, "events"), 0);
  CHECK(info->line_no, line);
}

static void finished(acc_prof_info *info, acc_event_info *event, acc_api_info *api) { ok(); }

void acc_register_library(acc_prof_reg reg, acc_prof_reg unreg, acc_prof_lookup_func lookup) {
  for (int event = acc_ev_device_init_start; event <= acc_ev_wait_end; event++) reg(event, record, acc_reg);
  unreg(acc_ev_runtime_shutdown, record, acc_reg);
  reg(acc_ev_create, created, acc_reg);
  reg(acc_ev_enqueue_launch_end, launched, acc_reg);
  CHECK(lookup("anything") == NULL, 1);
}

static void events(void) {
#pragma acc init
#pragma acc init
  is_separate = acc_get_device_type() != acc_device_host;
  expect_trace("Ii", "Ii");
#pragma acc enter data copyin(a[2:10]) async(5)
  acc_prof_unregister(acc_ev_create, created, acc_reg);
#pragma acc wait(5)
  expect_trace("E@+PpeWw", "EeWw");
  line = __LINE__ + 1;
#pragma acc parallel loop gang vector num_gangs(3) vector_length(64) present(a[2:10])
  for (int i = 2; i < 12; i++) b[i] = a[i] + i;
  expect_trace("CE'@'+'P'p'e'LlX'G'g'-'W'w'#'x'c", "CLlc");
#pragma acc update self(a[2:10])
  expect_trace("UGgW'w'u", "Uu");
  acc_copyout(a + 2, 10 * sizeof *a);
  expect_trace("XGg-W'w'#x", "Xx");
#pragma acc data create(b)
  expect_trace("E@+W'w'e", "Ee");
  expect_trace("X-W'w'#x", "Xx");
  acc_free(acc_malloc(8));
  expect_trace("@#", "@#");
#pragma acc enter data create(b)
  trace[0] = 0;
#pragma acc shutdown
  expect_trace("S-'#'s", "Ss");
  CHECK(acc_is_present(b, 1), !is_separate);
  expect_trace("I'i'", "I'i'");
  for (int event = acc_ev_device_init_start; event <= acc_ev_wait_end; event++)
    acc_callback_unregister(event, record, acc_reg);
}

static void one(acc_prof_info *info, acc_event_info *event, acc_api_info *api) { strcat(trace, "1"); }
static void two(acc_prof_info *info, acc_event_info *event, acc_api_info *api) { strcat(trace, "2"); }
static void swap(acc_prof_info *info, acc_event_info *event, acc_api_info *api) {
  strcat(trace, "s");
  acc_callback_unregister(info->event_type, swap, acc_reg);
  acc_callback_register(info->event_type, two, acc_reg);
}

static void change(acc_prof_reg how, acc_callback callback, acc_register_t kind, const char *want) {
  how(acc_ev_update_start, callback, kind);
  how(acc_ev_update_end, callback, kind);
#pragma acc update self(a) if_present
  expect_trace(want, want);
}

static void switch_all(acc_register_t kind) {
  acc_callback_unregister(acc_ev_none, NULL, kind);
  change(acc_callback_register, one, acc_toggle, "");
  acc_callback_register(acc_ev_none, NULL, kind);
}

static void registration(void) {
  acc_prof_reg on = acc_callback_register, off = acc_callback_unregister;
  change(on, one, acc_toggle, "");
  change(on, one, acc_reg, "11");
  change(on, two, acc_reg, "1221");
  change(on, one, acc_reg, "1221");
  change(off, one, acc_reg, "1221");
  change(off, one, acc_toggle, "22");
  change(on, one, acc_toggle, "1221");
  change(off, NULL, acc_toggle, "");
  change(on, NULL, acc_toggle, "1221");
  switch_all(acc_toggle);
  switch_all(acc_toggle_per_thread);
  change(off, one, acc_reg, "22");
  change(on, one, acc_reg, "2112");
  change(off, two, acc_reg, "11");
  // What a callback adds runs for this same start, but not for this same end.
  change(on, swap, acc_reg, "1s2s1");
}

int main(void) {
  events();
  registration();
  acc_callback_register(acc_ev_runtime_shutdown, finished, acc_reg);
}
