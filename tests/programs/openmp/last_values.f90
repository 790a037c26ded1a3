! `lastprivate` of counters, and of variables whose size is not a constant; and a reduction under `default(private)`.
! flags: -mp=gpu
program main
  implicit none
  integer :: i, j, k, grid(5, 4), total
  real, allocatable :: array(:), scalar
  real :: wide(6) = 0
  !$omp target teams distribute parallel do collapse(2) lastprivate(i, j, k) map(from:grid)
  do j = 1, 4
    do i = 5, 1, -2
      do k = 1, j + i
        grid(i, j) = k
      end do
    end do
  end do
  if (i /= -1 .or. j /= 5 .or. k /= 6) error stop 1

  !$omp target teams distribute parallel do simd map(i) map(from:grid)
  do i = 1, 5
    grid(i, 1) = i
  end do
  !$omp target map(j) map(from:grid)
  !$omp simd
  do j = 1, 3
    grid(1, j) = j
  end do
  !$omp end target
  if (i /= 6 .or. j /= 4) error stop 5

  allocate(array(2), scalar)
  !$omp target teams distribute parallel do lastprivate(array, scalar)
  do i = 1, 5
    array = i
    scalar = -i
  end do
  if (any(array /= 5) .or. scalar /= -5) error stop 2
  call fill(array, 2, wide(1:5:2))
  if (any(array /= 7) .or. any(wide /= [-7, 0, -7, 0, -7, 0])) error stop 3

  total = 0
  !$omp target teams reduction(+:total) default(private)
  !$omp distribute parallel do reduction(+:total)
  do i = 1, 10
    total = total + i
  end do
  !$omp end target teams
  if (total /= 55) error stop 4
  print '(a)', 'ok'
contains
  subroutine fill(explicit, n, assumed)
    integer :: n, i
    real :: explicit(n), assumed(:)
    !$omp target parallel do lastprivate(explicit, assumed)
    do i = 1, 7
      explicit = i
      assumed = -i
    end do
  end subroutine
end program
