! Checks section assignments, an overlapping one, where and a constructor inside a parallel loop.
program main
  implicit none
  integer :: a(7,37), j
  !$acc parallel loop copyout(a)
  do j = 1, 37
    a(:,j) = j
    a(1:3,j) = a(1:3,j) + [1, -100, j]
    a(2:7,j) = a(1:6,j)
    where (a(:,j) < 0) a(:,j) = 0
  end do
  if (any([a] /= [(j + 1, j + 1, 0, 2*j, j, j, j, j = 1, 37)])) then
    print *, 'got', [a]
    stop 1
  end if
  print '(a)', 'ok'
end program
