! Beyond the standard: accel_lib is an older name for the module, and a queue's CUDA stream is an integer as wide as an address.
program main
  use accel_lib
  use iso_c_binding
  implicit none
  integer(acc_handle_kind) :: stream, queues(2) = [1, 2]
  if (acc_get_num_devices(acc_device_host) < 1 .or. storage_size(stream) /= 64) stop 1
  stream = acc_get_cuda_stream(queues(1))
  call acc_set_cuda_stream(2, stream)
  call acc_set_cuda_stream(3, transfer(stream, c_null_ptr))
  if (acc_get_cuda_stream(2) /= stream .or. acc_get_cuda_stream(3) /= stream) stop 2
  if (acc_wait_any(2, queues) /= 1 .or. acc_wait_any(2, [acc_async_sync, 2]) /= 2) stop 3
  print '(a)', 'ok'
end program
