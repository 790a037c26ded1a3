! Checks a compute construct in a file that is included twice.
! check: allow=stale
! targets: check gpu
program main
  implicit none
  integer :: a(101), i
  a = 1
  !$acc data copy(a)
  a = -1
  include 'included_loop.inc'
  INCLUDE "included_loop.inc" ! A trailing comment
  !$acc end data
  if (any(a /= [(4 + 3*i, i = 1, 101)])) then
    print *, 'got', a
    stop 1
  end if
  print '(a)', 'ok'
end program
