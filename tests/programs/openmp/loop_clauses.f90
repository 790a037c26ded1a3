! `lastprivate`, `linear`, `scan`, `tile` and `unroll` in Fortran's regions.
! flags: -mp=gpu
program main
  implicit none
  integer :: a(200), b(20, 10), i, j, last, step, total
  !$omp target teams distribute parallel do lastprivate(last) map(from:a)
  do i = 1, 200
    last = 2 * i
    a(i) = last
  end do
  if (last /= 400) error stop 1

  step = 5
  !$omp target parallel do linear(step:3) map(a, step)
  do i = 1, 200
    a(i) = step
    step = step + 3
  end do
  if (any(a /= [(2 + 3 * i, i = 1, 200)]) .or. step /= 605) error stop 2

  total = 0
  !$omp target map(a, total)
  !$omp parallel do reduction(inscan, +:total)
  do i = 1, 200
    total = total + i
    !$omp scan inclusive(total)
    a(i) = total
  end do
  !$omp end target
  if (any(a /= [(i * (i + 1) / 2, i = 1, 200)])) error stop 3

  !$omp target map(from:b, a)
  !$omp tile sizes(4, 3)
  do j = 1, 10
    do i = 1, 20
      b(i, j) = i + 100 * j
    end do
  end do
  !$omp unroll partial(4)
  do i = 1, 200
    a(i) = -i
  end do
  !$omp end target
  if (any(b /= reshape([((i + 100 * j, i = 1, 20), j = 1, 10)], shape(b))) .or. sum(a) /= -20100) error stop 4
  print '(a)', 'ok'
end program
