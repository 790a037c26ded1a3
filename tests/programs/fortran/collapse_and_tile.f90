! Checks that collapse and tile visit each element once, when no tile size divides its loop.
program main
  implicit none
  integer :: a(-2:34,0:10,3), i, j, k
  a = 0
  !$acc parallel loop collapse(3) copy(a)
  do k = 1, 3
    do j = 0, 10
      do i = -2, 34
        a(i,j,k) = a(i,j,k) + i + 50*j + 1000*k
      end do
    end do
  end do
  !$acc parallel loop tile(8, 4) copy(a)
  do j = 0, 10
    do i = -2, 34
      a(i,j,2) = a(i,j,2) + 7
    end do
  end do
  if (any([a] /= [(((i + 50*j + 1000*k + merge(7, 0, k == 2), i = -2, 34), j = 0, 10), k = 1, 3)])) then
    print *, 'got', [a]
    stop 1
  end if
  print '(a)', 'ok'
end program
