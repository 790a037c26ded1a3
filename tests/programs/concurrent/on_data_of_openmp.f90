! flags: -stdpar=gpu -mp=gpu
! targets: host multicore check gpu
! Standard Fortran loops (build with -stdpar=gpu -mp=gpu) over data that OpenMP directives placed.
program main
  implicit none
  real(8), allocatable :: a(:, :)
  real(8) :: total
  integer :: i, j
  allocate(a(0:199, 300))
  a = -1
  total = 0
  !$omp target enter data map(to:a)
  do concurrent (j = 1:300, i = 0:199)
    a(i, j) = i + j
  end do
  do concurrent (j = 1:300, i = 0:199, mod(i, 2) == 0) reduce(+:total)
    total = total + a(i, j)
  end do
  !$omp target exit data map(from:a)
  if (total /= 7485000 .or. a(199, 300) /= 499) then
    print *, 'got', total, a(199, 300), 'want 7485000 499'
    stop 1
  end if
  print '(a)', 'ok'
end program
