! Checks explicit-shape, automatic and assumed-size arrays with odd lower bounds.
program main
  implicit none
  integer :: a(-3:9,0:6), b(13,7), i, j
  a = reshape([(i, i = 1, 91)], [13, 7])
  b = -1
  call work(13, a, b)
  if (any([b] /= [(-1, i = 1, 13), ((2*(i + 13*j), i = 1, 13), j = 1, 5), (-1, i = 1, 13)])) then
    print *, 'got', [b]
    stop 1
  end if
  print '(a)', 'ok'
end program

subroutine work(n, a, b)
  implicit none
  integer :: n, a(5:n+4,-2:4), b(0:n-1,-1:*)
  integer :: scratch(-n:-1,3:7), i, j
  !$acc data copyin(a) create(scratch) copyout(b(:,0:4))
  !$acc parallel loop collapse(2)
  do j = 0, 4
    do i = 0, n - 1
      scratch(i-n,j+3) = 2*a(i+5,j-1)
    end do
  end do
  !$acc parallel loop collapse(2) present(b(0:n-1,0:4))
  do j = 0, 4
    do i = 0, n - 1
      b(i,j) = scratch(i-n,j+3)
    end do
  end do
  !$acc end data
end subroutine
