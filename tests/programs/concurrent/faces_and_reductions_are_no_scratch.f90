! An array that only a few iterations write, and one that is reduced, get no copies and leave the loop parallel.
! flags: -stdpar=gpu -gpu=mem:separate
program main
  implicit none
  complex(8), allocatable :: u(:, :, :), face(:, :)
  real(8) :: sums(5)
  integer :: i, j
  allocate(u(5, 20, 20), face(5, 20))
  u = 1
  sums = 0
  do concurrent (j = 1:20, i = 1:20) reduce(+:sums) ! info: Loop runs as gang
    if (j == 20) face(:, i) = u(:, i, j)
    sums = sums + real(u(:, i, j))
  end do
  if (any(face /= 1) .or. any(sums /= 400)) stop 1
  print '(a)', 'ok'
end program
