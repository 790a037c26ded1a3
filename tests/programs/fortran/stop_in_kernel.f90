! Checks a kernel with each form of stop on paths that it does not take.
program main
  implicit none
  integer :: a(37), i
  a = [(i, i = 1, 37)]
  !$acc parallel loop copy(a)
  do i = 1, 37
    if (a(i) == -1) stop
    if (a(i) == -2) stop 2
    if (a(i) == -3) stop 'negative'
    if (a(i) == -4) error stop 4
    a(i) = 2*a(i)
  end do
  if (any(a /= [(2*i, i = 1, 37)])) then
    print *, 'got', a
    stop 1
  end if
  print '(a)', 'ok'
end program
