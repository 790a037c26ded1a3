! Checks that a data clause moves only its section, with omitted bounds, a single column and no elements.
! targets: check gpu
! check: allow=stale
program main
  implicit none
  integer :: a(-5:31), b(13,-2:4), none(3), i
  a = 1
  b = 2
  !$acc data copy(a(:7), b(:,3), none(2:1))
  a = -1
  b = -2
  !$acc parallel loop present(a(-5:7), b(1:,3:3))
  do i = 1, 13
    a(i-6) = a(i-6) + i
    b(i,3) = b(i,3)*i
  end do
  !$acc end data
  if (any(a /= [(1 + i, i = 1, 13), (-1, i = 8, 31)])) then
    print *, 'got', a
    stop 1
  end if
  if (any([b] /= [(-2, i = 1, 65), (2*i, i = 1, 13), (-2, i = 1, 13)])) then
    print *, 'got', [b]
    stop 1
  end if
  print '(a)', 'ok'
end program
