! Checks that a kernel survives a print, and builds with integer, real and logical items in one that it never reaches.
program main
  implicit none
  integer :: a(37), i
  a = [(i, i = 1, 37)]
  !$acc parallel loop copy(a)
  do i = 1, 37
    if (a(i) == 19) print *, 'from the kernel'
    if (a(i) < 0) print *, 'negative', i, 0.5d0*a(i), 0.5*i, i > 3
    a(i) = 2*a(i)
  end do
  if (any(a /= [(2*i, i = 1, 37)])) then
    print *, 'got', a
    stop 1
  end if
  print '(a)', 'ok'
end program
