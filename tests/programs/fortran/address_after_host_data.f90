! flang computes an element's address once, and uses it both inside host_data and after.
program main
  use iso_c_binding
  implicit none
  call work()
  print '(a)', 'ok'
contains
  subroutine work()
    integer(8), target :: v(3)
    v = 1
    !$acc data copyin(v)
    !$acc host_data use_device(v)
    call double(c_loc(v(2)))
    !$acc end host_data
    !$acc update self(v(2:3))
    if (v(2) /= 2) stop 1
    !$acc end data
  end subroutine
  subroutine double(address)
    type(c_ptr) :: address
    integer(8), pointer :: x(:)
    call c_f_pointer(address, x, [2])
    !$acc kernels deviceptr(x)
    x = 2*x
    !$acc end kernels
  end subroutine
end program
