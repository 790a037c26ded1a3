// `init`, `set` and `shutdown`, and the control variables that each host thread has of its own.
// flags: -pthread
#include <openacc.h>
#include <pthread.h>

#include "../expect.h"

enum { threads = 4, n = 50 };
static acc_device_t type;
static int devices, first_queue, shared[n];
static pthread_barrier_t all_have_chosen;

static void *work(void *argument) {
  int id = (int)(size_t)argument, own[n];
  CHECK(acc_get_device_type(), type);
  CHECK(acc_get_device_num(type), 0);
  CHECK(acc_get_default_async(), first_queue);
#pragma acc set device_num(id % devices) default_async(id)
  pthread_barrier_wait(&all_have_chosen);
  CHECK(acc_get_device_num(type), id % devices);
  CHECK(acc_get_default_async(), id);
#pragma acc parallel loop copyout(own) async
  for (int i = 0; i < n; i++) own[i] = id + i;
#pragma acc wait(id)
  CHECK_EACH(i, n, own[i], id + i);
  return NULL;
}

int main(void) {
  type = acc_get_device_type(), devices = acc_get_num_devices(type), first_queue = acc_get_default_async();
  int last = devices - 1, is_shared = type == acc_device_host;
#pragma acc init device_num(last)
  CHECK(acc_get_device_num(type), last);
#pragma acc enter data create(shared)
#pragma acc set device_num(-1)
  CHECK(acc_get_device_num(type), 0);
#pragma acc init device_type(Radeon) if(opaque(0))
#pragma acc set device_type(HOST) default_async(9)
  CHECK(acc_get_device_type(), acc_device_host);

  // With no type, a number is for every type.
#pragma acc set device_num(last)
  CHECK(acc_get_device_type(), acc_device_host);
  CHECK(acc_get_device_num(type), last);

  pthread_t ids[threads];
  pthread_barrier_init(&all_have_chosen, NULL, threads);
  for (size_t t = 0; t < threads; t++) CHECK(pthread_create(&ids[t], NULL, work, (void *)t), 0);
  for (int t = 0; t < threads; t++) pthread_join(ids[t], NULL);
  CHECK(acc_get_default_async(), 9);

#pragma acc shutdown if(opaque(0))
#pragma acc init device_type(default)
  CHECK(acc_is_present(shared, sizeof shared), 1);
  int has_context = acc_get_current_cuda_context() != NULL;
  CHECK(acc_get_current_cuda_device() != NULL, has_context);
  acc_set_cuda_stream(1, acc_get_cuda_stream(2));
  CHECK(acc_get_cuda_stream(1) == acc_get_cuda_stream(2), 1);
  CHECK(acc_get_cuda_stream(1) != NULL, has_context);
#pragma acc parallel loop async(1)
  for (int i = 0; i < n; i++) shared[i] = i;
#pragma acc update self(shared) wait(1)
  CHECK_EACH(i, n, shared[i], i);

  // With no clause, it is for the devices of every type.
#pragma acc set device_type(host)
#pragma acc shutdown
  acc_set_device_type(type);
  CHECK(acc_is_present(shared, sizeof shared), is_shared);
  return ok();
}
