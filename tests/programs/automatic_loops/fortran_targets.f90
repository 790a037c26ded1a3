! What has the target attribute may be reached by another name, and two dummies are apart only within one call.
module overlapping
  implicit none
contains
  subroutine shift(x, y)
    integer, target :: x(:), y(:)
    integer :: i
    !$acc kernels
    do i = 1, size(x) ! info: Loop is parallelizable if
      y(i) = x(i) + 1
    end do
    !$acc end kernels
  end subroutine

  subroutine follow(y, x)
    !$acc routine seq
    integer :: x, y
    y = x + 1
  end subroutine
end module

program main
  use overlapping
  implicit none
  integer, target :: a(1000), z
  integer, pointer :: p
  integer :: i
  a = 0
  !$acc data copy(a)
  call shift(a(:999), a(2:))
  !$acc end data
  if (a(1000) /= 999) stop 1

  a = 0
  !$acc kernels
  do i = 1, 999 ! info: scan of a
    call follow(a(i + 1), a(i))
  end do
  !$acc end kernels
  if (a(1000) /= 999) stop 2

  z = 0
  p => z
  !$acc kernels
  do i = 1, 1000
    z = z + 1
    a(i) = p
  end do
  !$acc end kernels
  if (a(1000) /= 1000) stop 3
  print '(a)', 'ok'
end program
