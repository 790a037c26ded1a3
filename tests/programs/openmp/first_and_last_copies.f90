! `firstprivate` copies a pointer's association, and a variable that is also `lastprivate` comes back.
! flags: -mp=gpu
program main
  implicit none
  integer, target :: grid(10, 5)
  integer, pointer :: row(:)
  integer :: i, j, both(4)
  grid = 0
  !$omp target teams distribute private(row) map(grid)
  do j = 1, 5
    row => grid(:, j)
    !$omp parallel do firstprivate(row)
    do i = 1, 10
      row(i) = 1
    end do
  end do
  row => grid(:, 2)
  !$omp target teams distribute parallel do firstprivate(row) map(grid)
  do i = 1, 10
    row(i) = row(i) + i
  end do
  if (sum(grid) /= 105) error stop 1

  both = 3
  !$omp target parallel do firstprivate(both) lastprivate(both)
  do i = 1, 10
    both(1) = i
  end do
  if (any(both /= [10, 3, 3, 3])) error stop 2
  print '(a)', 'ok'
end program
