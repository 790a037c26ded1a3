! Checks combined constructs with and without their end directives, back to back.
program main
  implicit none
  integer :: a(101), i
  !$acc parallel loop copyout(a)
  do i = 1, 101
    a(i) = i
  end do
  !$acc end parallel loop
  !$acc kernels loop independent
  do i = 1, 101
    a(i) = 2*a(i)
  end do
  !$acc end kernels loop
  !$acc serial loop
  do i = 2, 101
    a(i) = a(i) + a(i-1)
  end do
  !$acc end serial loop
  !$acc parallel loop
  do i = 1, 101
    a(i) = a(i) + 1
  end do
  !$acc parallel
  !$acc loop
  do i = 1, 101
    a(i) = -a(i)
  end do
  !$acc end parallel
  if (any(a /= [(-i*(i + 1) - 1, i = 1, 101)])) then
    print *, 'got', a
    stop 1
  end if
  print '(a)', 'ok'
end program
