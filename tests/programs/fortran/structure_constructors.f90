! Checks structure constructors with run-time values, in a kernel and in a routine, with nesting and default values.
module shapes
  implicit none
  type point
    real :: x, y
  end type
  type weighted
    integer(1) :: tag
    real(8) :: weight = 3
  end type
  type segment
    type(point) :: from, to
  end type
contains
  elemental type(point) function add(a, b)
    !$acc routine seq
    type(point), intent(in) :: a, b
    add = point(a%x + b%x, a%y + b%y)
  end function
end module

program main
  use shapes
  implicit none
  type(point) :: p(10)
  type(weighted) :: w(10)
  type(segment) :: s(10)
  integer :: i
  !$acc parallel loop copyout(p, w, s)
  do i = 1, 10
    p(i) = add(point(i, 2*i), point(1, i))
    w(i) = weighted(i)
    s(i) = segment(point(0, i), p(i))
  end do
  do i = 1, 10
    if (p(i)%x /= i + 1 .or. p(i)%y /= 3*i) stop 1
    if (w(i)%tag /= i .or. w(i)%weight /= 3) stop 2
    if (s(i)%from%y /= i .or. s(i)%to%y /= 3*i) stop 3
  end do
  print '(a)', 'ok'
end program
