! Under kernels, an allocatable gets a function's result, whose shape comes from an argument or from a block's variable.
module m
contains
  pure function reversed(x) result(r)
    !$acc routine seq
    real(8), intent(in) :: x(:)
    real(8) :: r(size(x))
    integer :: i
    do i = 1, size(x)
      r(i) = x(size(x) + 1 - i)
    end do
  end function
end module

program main
  use m
  implicit none
  real(8), allocatable :: a(:), b(:), part(:)
  allocate (a(4))
  b = [1, 2, 3, 4]
  !$acc kernels
  a = reversed(b)
  block
    integer :: count
    count = size(b) - 2
    part = b(1:count)
  end block
  !$acc end kernels
  if (any(a /= [4, 3, 2, 1])) stop 1
  if (size(part) /= 2) stop 2
  if (any(part /= [1, 2])) stop 3
  print '(a)', 'ok'
end program
