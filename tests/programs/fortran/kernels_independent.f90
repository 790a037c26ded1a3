! Checks the order and the remarks of independent loops under kernels, with a scalar assigned between them.
! targets: check gpu
program main
  implicit none
  integer :: a(101), b(101), i, middle
  !$acc kernels ! info: Generating implicit copy
  !$acc loop independent
  do i = 1, 101 ! info: Loop is parallelizable
    a(i) = 2*i
  end do
  middle = a(51)
  !$acc loop independent
  do i = 1, 101 ! info: !$acc loop gang, vector(
    b(i) = a(102-i) + middle
  end do
  !$acc end kernels
  if (middle /= 102) then
    print *, 'got', middle
    stop 1
  end if
  if (any(b /= [(306 - 2*i, i = 1, 101)])) then
    print *, 'got', b
    stop 1
  end if
  print '(a)', 'ok'
end program
