/* The OpenACC 3.3 runtime library (chapter 3 of the standard), as Gangway provides it.
 * Parameters have no names, so that no macro of the including program can change them. */
#ifndef GANGWAY_OPENACC_H
#define GANGWAY_OPENACC_H

#include <stddef.h>

#ifdef __GNUC__
#define __GANGWAY_NOTHROW __attribute__((__nothrow__))
#else
#define __GANGWAY_NOTHROW
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum acc_device_t {
  acc_device_none = 0,
  acc_device_default = 1,
  acc_device_host = 2,
  acc_device_not_host = 3,
  acc_device_nvidia = 4,
  acc_device_radeon = 5,
  acc_device_current = 10
} acc_device_t;

typedef enum acc_device_property_t {
  acc_property_memory = 1,
  acc_property_free_memory = 2,
  acc_property_shared_memory_support = 3,
  acc_property_name = 65537,
  acc_property_vendor = 65538,
  acc_property_driver = 65539
} acc_device_property_t;

enum {
  acc_async_noval = -1,
  acc_async_sync = -2,
  acc_async_default = -3
};

/* Devices. A device number comes before the device type. */
int acc_get_num_devices(acc_device_t) __GANGWAY_NOTHROW;
void acc_set_device_type(acc_device_t) __GANGWAY_NOTHROW;
acc_device_t acc_get_device_type(void) __GANGWAY_NOTHROW;
void acc_set_device_num(int, acc_device_t) __GANGWAY_NOTHROW;
int acc_get_device_num(acc_device_t) __GANGWAY_NOTHROW;
size_t acc_get_property(int, acc_device_t, acc_device_property_t) __GANGWAY_NOTHROW;
const char *acc_get_property_string(int, acc_device_t, acc_device_property_t) __GANGWAY_NOTHROW;
void acc_init(acc_device_t) __GANGWAY_NOTHROW;
void acc_init_device(int, acc_device_t) __GANGWAY_NOTHROW;
void acc_shutdown(acc_device_t) __GANGWAY_NOTHROW;
void acc_shutdown_device(int, acc_device_t) __GANGWAY_NOTHROW;
int acc_on_device(acc_device_t) __GANGWAY_NOTHROW;

/* Queues. The order of arguments is: the queue waited for, the queue that waits, the device number. */
int acc_async_test(int) __GANGWAY_NOTHROW;
int acc_async_test_device(int, int) __GANGWAY_NOTHROW;
int acc_async_test_all(void) __GANGWAY_NOTHROW;
int acc_async_test_all_device(int) __GANGWAY_NOTHROW;
void acc_wait(int) __GANGWAY_NOTHROW;
void acc_wait_device(int, int) __GANGWAY_NOTHROW;
void acc_wait_async(int, int) __GANGWAY_NOTHROW;
void acc_wait_device_async(int, int, int) __GANGWAY_NOTHROW;
void acc_wait_all(void) __GANGWAY_NOTHROW;
void acc_wait_all_device(int) __GANGWAY_NOTHROW;
void acc_wait_all_async(int) __GANGWAY_NOTHROW;
void acc_wait_all_device_async(int, int) __GANGWAY_NOTHROW;
int acc_wait_any(int, int *) __GANGWAY_NOTHROW;
int acc_wait_any_device(int, int *, int) __GANGWAY_NOTHROW;
void acc_async_wait(int) __GANGWAY_NOTHROW;
void acc_async_wait_all(void) __GANGWAY_NOTHROW;
int acc_get_default_async(void) __GANGWAY_NOTHROW;
void acc_set_default_async(int) __GANGWAY_NOTHROW;

/* Data, by host address and size in bytes. An _async form takes the queue last. */
void *acc_copyin(void *, size_t) __GANGWAY_NOTHROW;
void acc_copyin_async(void *, size_t, int) __GANGWAY_NOTHROW;
void *acc_pcopyin(void *, size_t) __GANGWAY_NOTHROW;
void *acc_present_or_copyin(void *, size_t) __GANGWAY_NOTHROW;
void *acc_create(void *, size_t) __GANGWAY_NOTHROW;
void acc_create_async(void *, size_t, int) __GANGWAY_NOTHROW;
void *acc_pcreate(void *, size_t) __GANGWAY_NOTHROW;
void *acc_present_or_create(void *, size_t) __GANGWAY_NOTHROW;
void acc_copyout(void *, size_t) __GANGWAY_NOTHROW;
void acc_copyout_async(void *, size_t, int) __GANGWAY_NOTHROW;
void acc_copyout_finalize(void *, size_t) __GANGWAY_NOTHROW;
void acc_copyout_finalize_async(void *, size_t, int) __GANGWAY_NOTHROW;
void acc_delete(void *, size_t) __GANGWAY_NOTHROW;
void acc_delete_async(void *, size_t, int) __GANGWAY_NOTHROW;
void acc_delete_finalize(void *, size_t) __GANGWAY_NOTHROW;
void acc_delete_finalize_async(void *, size_t, int) __GANGWAY_NOTHROW;
void acc_update_device(void *, size_t) __GANGWAY_NOTHROW;
void acc_update_device_async(void *, size_t, int) __GANGWAY_NOTHROW;
void acc_update_self(void *, size_t) __GANGWAY_NOTHROW;
void acc_update_self_async(void *, size_t, int) __GANGWAY_NOTHROW;
int acc_is_present(void *, size_t) __GANGWAY_NOTHROW;
void *acc_deviceptr(void *) __GANGWAY_NOTHROW;
void *acc_hostptr(void *) __GANGWAY_NOTHROW;
void acc_map_data(void *, void *, size_t) __GANGWAY_NOTHROW;
void acc_unmap_data(void *) __GANGWAY_NOTHROW;
void acc_attach(void **) __GANGWAY_NOTHROW;
void acc_attach_async(void **, int) __GANGWAY_NOTHROW;
void acc_detach(void **) __GANGWAY_NOTHROW;
void acc_detach_async(void **, int) __GANGWAY_NOTHROW;
void acc_detach_finalize(void **) __GANGWAY_NOTHROW;
void acc_detach_finalize_async(void **, int) __GANGWAY_NOTHROW;

/* Device memory. A destination comes before its source. */
void *acc_malloc(size_t) __GANGWAY_NOTHROW;
void acc_free(void *) __GANGWAY_NOTHROW;
void acc_memcpy_to_device(void *, void *, size_t) __GANGWAY_NOTHROW;
void acc_memcpy_to_device_async(void *, void *, size_t, int) __GANGWAY_NOTHROW;
void acc_memcpy_from_device(void *, void *, size_t) __GANGWAY_NOTHROW;
void acc_memcpy_from_device_async(void *, void *, size_t, int) __GANGWAY_NOTHROW;
void acc_memcpy_device(void *, void *, size_t) __GANGWAY_NOTHROW;
void acc_memcpy_device_async(void *, void *, size_t, int) __GANGWAY_NOTHROW;
void acc_memcpy_d2d(void *, void *, size_t, int, int) __GANGWAY_NOTHROW;
void acc_memcpy_d2d_async(void *, void *, size_t, int, int, int) __GANGWAY_NOTHROW;

/* CUDA's handles (appendix A.2.1), which are null on other devices: the address of a CUdevice, a CUcontext, and the
 * CUstream of a queue. */
void *acc_get_current_cuda_device(void) __GANGWAY_NOTHROW;
void *acc_get_current_cuda_context(void) __GANGWAY_NOTHROW;
void *acc_get_cuda_stream(int) __GANGWAY_NOTHROW;
void acc_set_cuda_stream(int, void *) __GANGWAY_NOTHROW;

/* Extensions that NVIDIA's compilers also have. */
void acc_present_dump(void) __GANGWAY_NOTHROW;
void acc_clear_freelists(void) __GANGWAY_NOTHROW;
int __pgi_gangidx(void) __GANGWAY_NOTHROW;
int __pgi_workeridx(void) __GANGWAY_NOTHROW;
int __pgi_vectoridx(void) __GANGWAY_NOTHROW;
int __pgi_blockidx(int) __GANGWAY_NOTHROW;
int __pgi_threadidx(int) __GANGWAY_NOTHROW;

/* Lists the devices of this machine on standard output. */
void gangway_print_devices(void) __GANGWAY_NOTHROW;

#ifdef __cplusplus
}
#endif

#undef __GANGWAY_NOTHROW

#endif
