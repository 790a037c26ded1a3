! Each iteration of a gang loop reduces into a row, whose elements lie between those of the other rows.
program main
  implicit none
  integer, parameter :: n = 600, m = 50
  real(8), allocatable :: a(:, :)
  integer :: i, j
  allocate (a(n, m))
  a = 1
  !$acc parallel loop gang copy(a)
  do i = 1, n
    a(i, 1) = i
    !$acc loop seq reduction(*:a(i, :))
    do j = 1, 2*m
      a(i, mod(j, m) + 1) = a(i, mod(j, m) + 1)*2
    end do
    a(i, 2) = a(i, 2) + 1
  end do
  !$acc parallel loop gang copy(a)
  do i = 1, n
    !$acc loop vector reduction(+:a(i, :))
    do j = 1, 3*m
      a(i, mod(j, m) + 1) = a(i, mod(j, m) + 1) + 1
    end do
  end do
  if (any(a(:, 1) /= [(4*i + 3, i=1, n)]) .or. any(a(:, 2) /= 8) .or. any(a(:, 3:) /= 7)) stop 1
  print '(a)', 'ok'
end program
