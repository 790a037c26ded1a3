! Each thread has its own `do` variables, though a lock or a later use would make other scalars shared.
! flags: -mp=gpu
program main
  implicit none
  integer :: i, j, rows(100, 5), count, after
  count = 0
  rows = 0
  !$omp target parallel do map(rows, count)
  do j = 1, 100
    do i = 1, j
      rows(j, 1) = rows(j, 1) + 1
      !$omp critical
      count = count + 1
      !$omp end critical
    end do
  end do
  if (count /= 5050 .or. sum(rows) /= 5050) error stop 1

  !$omp target teams distribute map(rows, count)
  do i = 1, 5
    !$omp parallel do
    do j = 1, 100
      !$omp critical
      count = count + j
      !$omp end critical
      rows(j, i) = j
    end do
  end do
  if (count /= 6 * 5050 .or. sum(rows) /= 5 * 5050) error stop 2

  j = -3
  !$omp target map(rows, after)
  !$omp parallel do
  do j = 1, 100
    rows(j, 1) = 0
  end do
  after = j
  !$omp end target
  if (after /= -3 .or. sum(rows) /= 4 * 5050) error stop 3
  print '(a)', 'ok'
end program
