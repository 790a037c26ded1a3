! A parallel construct has no end directive.
program main
  implicit none
  integer :: a(37), i
  !$acc parallel copyout(a) ! error-here: end parallel
  !$acc loop
  do i = 1, 37
    a(i) = i
  end do
end program
