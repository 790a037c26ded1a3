! flang works out the size of a dummy once, inside the first region, and the second region and the host use that too.
program main
  implicit none
  real :: a(10)
  if (fill(a(::2)) /= 5 .or. any(a(::2) /= [2, 4, 6, 8, 10])) error stop
  print '(a)', 'ok'
contains
  integer function fill(r)
    real :: r(:)
    integer :: i
    !$acc parallel loop
    do i = 1, size(r)
      r(i) = i
    end do
    !$acc parallel loop
    do i = 1, size(r)
      r(i) = 2*r(i)
    end do
    fill = size(r)
  end function
end program
