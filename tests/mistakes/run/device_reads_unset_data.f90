! The array is created on the device but never copied in.
program main
  implicit none
  real(8) :: depth(500), doubled(500)
  integer :: i
  depth = 2
  !$acc parallel loop create(depth) copyout(doubled)
  do i = 1, 500
    doubled(i) = 2*depth(i) ! error-here: a kernel read depth( ! says: copyin(depth)
  end do
  print *, doubled(500)
end program
