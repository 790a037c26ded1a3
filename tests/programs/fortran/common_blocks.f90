! Checks a whole common block in a clause, seen under other names, and one member of another block.
program main
  implicit none
  integer :: a, shift, before, b, i
  common /whole/ a(-2:34), shift
  common /part/ before(3), b(37)
  a = 1
  shift = 7
  !$acc data copy(/whole/) copyout(b)
  call work
  !$acc end data
  if (any(a /= [(8 + i, i = 1, 37)])) then
    print *, 'got', a
    stop 1
  end if
  if (any(b /= [(-i, i = 1, 37)])) then
    print *, 'got', b
    stop 1
  end if
  print '(a)', 'ok'
end program

subroutine work
  implicit none
  integer :: x, offset, unused, y, i
  common /whole/ x(37), offset
  common /part/ unused(3), y(0:36)
  !$acc parallel loop present(x, y)
  do i = 1, 37
    x(i) = x(i) + offset + i
    y(i-1) = -i
  end do
end subroutine
