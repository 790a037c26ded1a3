! OpenMP's loops, conditional lines and teams in a file with regions.
! flags: -mp
program beside
  !$ use omp_lib
  implicit none
  integer, parameter :: n = 30000, parts = 3
  integer :: a(n, parts), i, t, threads
  integer(8) :: total, s
  threads = 0
  !$ threads = &
  !$   omp_get_max_threads()
  !$omp parallel do &
  !$omp private(i)
  do t = 1, parts
    do i = 1, n
      a(i, t) = i
    end do
  end do
  !$omp end parallel do

  ! On one loop, OpenACC wins.
  !$omp parallel do
  !$acc parallel loop collapse(2) copy(a)
  do t = 1, parts
    do i = 1, n
      a(i, t) = a(i, t) + t
    end do
  end do
  !$omp end parallel do

  total = 0
  !$omp parallel do num_threads(parts) private(s, i) reduction(+:total)
  do t = 1, parts
    s = 0
    !$acc parallel loop copyin(a(:, t)) reduction(+:s)
    do i = 1, n
      s = s + a(i, t)
    end do
    total = total + s
  end do
  if (threads > 0 .and. total == 3_8 * n * (n + 1) / 2 + 6 * n) print '(a)', 'ok'
end program
