! A clause names a variable that is not declared, under implicit none.
program main
  implicit none
  integer :: speed(37), i
  !$acc parallel loop copyout(velocity) ! error-here: velocity
  do i = 1, 37
    speed(i) = i
  end do
  print *, speed
end program
