! `link`, `device_resident`, `deviceptr`, the modifiers of OpenACC 3.4, and byte counts of any kind.
! check: allow=stale
module tables
  implicit none
  real :: fixed(10), factor
  real, allocatable :: sized(:), resident(:)
  !$acc declare link(fixed, factor, sized) device_resident(resident)
contains
  real function look_up(i)
    !$acc routine seq
    integer, value :: i
    look_up = fixed(i)*factor + sized(i) + resident(i)
  end function

  subroutine add_on_device(array, scalar)
    real :: array(2), scalar
    !$acc declare deviceptr(array, scalar)
    !$acc serial
    array(1) = 40 + scalar
    !$acc end serial
  end subroutine
end module

program link_and_modifiers
  use tables
  use openacc
  use iso_c_binding
  implicit none
  real :: x(10), y(10), member(10), other
  common /block/ member, other
  !$acc declare link(/block/)
  type(c_ptr) :: memory
  integer :: i, bytes
  logical :: is_shared

  !$acc init device_type(DEFAULT)
  is_shared = acc_get_device_type() == acc_device_host
  allocate (sized(10), resident(10))
  fixed = 1; factor = 2; sized = 3; member = 4; other = 5
  if (any([acc_is_present(fixed), acc_is_present(sized), acc_is_present(member)] .neqv. is_shared)) error stop 1
  !$acc kernels
  resident = 100
  !$acc end kernels
  !$acc parallel loop copyin(fixed, factor, sized, /block/)
  do i = 1, 10
    x(i) = look_up(i) + member(i)*other
  end do
  if (any(x /= 125)) error stop 2

  !$acc enter data create(x)
  x = 1
  y = 2
  !$acc data copy(capture: y)
  y = -1
  !$acc parallel loop copy(always: x) async(1) device_type(nvidia) async(2)
  do i = 1, 10
    x(i) = x(i) + y(i)
  end do
  !$acc wait(devnum: 0: queues: 1, 2)
  !$acc end data
  if (any(x /= 3) .or. any(y /= 2)) error stop 3

  bytes = 40
  call acc_copyin(y)
  call acc_memcpy_d2d(x, y, bytes, 0, 0)
  !$acc host_data use_device(x)
  call add_on_device(x, x(3))
  !$acc end host_data
  memory = acc_malloc(bytes)
  call acc_memcpy_device(memory, acc_deviceptr(x), int(bytes, c_size_t))
  call acc_memcpy_from_device(y, memory, bytes)
  if (y(1) /= 42 .or. any(y(2:) /= 2)) error stop 4
  print '(a)', 'ok'
end program
