! A region in a host task finds the variables that the task shares or has copied.
! flags: -mp=gpu
program in_tasks
  implicit none
  integer, parameter :: n = 100
  integer :: a(n), i, first, total
  integer, allocatable :: b(:)
  allocate(b(n))
  first = 3
  total = 0
  !$omp parallel num_threads(2)
  !$omp single
  !$omp task shared(a, b, total) firstprivate(first)
  !$omp target teams loop map(from:a) reduction(+:total)
  do i = 1, n
    a(i) = first + i
    b(i) = i
    total = total + i
  end do
  !$omp end task
  !$omp end single
  !$omp end parallel
  if (any(a /= b + 3) .or. b(n) /= n .or. total /= 5050) error stop 1
  print '(a)', 'ok'
end program
