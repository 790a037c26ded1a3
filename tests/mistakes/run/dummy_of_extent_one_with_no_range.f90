subroutine scatter(a, places, n)
  implicit none
  integer :: n, places(n), i
  real :: a(1)
  !$acc parallel loop copy(a) ! error-here: only the first element of a is present ! says: a(1:n)
  do i = 1, n
    a(places(i)) = 1
  end do
end subroutine
program main
  real :: a(3)
  call scatter(a, [3, 2, 1], 3)
end program
