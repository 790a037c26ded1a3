      type box
        real, pointer :: p(:)
      end type
      type(box) b
      real, target :: a(4,5), v(3), back(3)
      character(40) name
      character(3) words(2)
      integer(acc_device_kind) kind
      integer(c_intptr_t) seen
      type(c_ptr) d
      kind = acc_get_device_type()
      if (kind /= acc_device_nvidia) stop 1
      if (.not. acc_on_device(acc_device_host)) stop 2
      if (openacc_version /= 202211) stop 3
      call acc_get_property_string(0, kind, acc_property_vendor, name)
      if (name /= 'Gangway') stop 4

      a = 1
      call acc_copyin(a)
      if (.not. acc_is_present(a(2,2), 8)) stop 5
      if (acc_is_present(a(4,5), 8_8)) stop 6
      a = 2
      call acc_update_device_async(a(2,:), 1)
      call acc_update_device_async(a, 4, 1)
      call acc_wait(1)
      if (.not. acc_async_test(wait_arg=1)) stop 7
      call acc_copyout(data_arg=a)
      if (sum(a) /= 26 .or. acc_is_present(a)) stop 8
      call acc_pcreate(words)
      if (.not. acc_is_present(words(2))) stop 9
      call acc_delete_finalize(words)

      v = 7
      d = acc_malloc(12_c_size_t)
      call acc_memcpy_to_device(d, v, 12_c_size_t)
      call acc_map_data(back, d, 12_c_size_t)
      if (.not. c_associated(acc_deviceptr(back), d)) stop 10
      call acc_update_self(back)
      if (any(back /= 7)) stop 11

      b%p => back
      call acc_copyin(b)
      call acc_attach(b%p)
      call acc_memcpy_from_device(seen, acc_deviceptr(b), 8_c_size_t)
      if (seen /= transfer(d, seen)) stop 12
      call acc_detach(b%p)
      call acc_unmap_data(back)
      call acc_free(d)
      print '(a)', 'ok'
      end
