! The module's variable is set on the host alone, after the device has started.
module constants
  implicit none
  real(8) :: gravity
  !$acc declare create(gravity)
end module

program main
  use constants
  implicit none
  real(8) :: weight(100)
  integer :: i
  !$acc enter data create(weight)
  gravity = 9.81d0
  !$acc kernels copyout(weight)
  do i = 1, 100
    weight(i) = i*gravity ! error-here: a kernel read gravity, ! says: `update device(gravity)`
  end do
  !$acc end kernels
end program
