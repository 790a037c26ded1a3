! A team's threads share its private arrays, and what `workshare` keeps aside.
! flags: -mp=gpu
subroutine sums(k, results)
  implicit none
  integer :: k, i, j, results(5), automatic(k)
  integer, allocatable :: allocated(:)
  !$omp target teams distribute private(automatic, allocated) map(from:results)
  do i = 1, 5
    allocate(allocated(k))
    !$omp parallel
    !$omp do
    do j = 1, k
      automatic(j) = j
      allocated(j) = i
    end do
    !$omp master
    results(i) = sum(automatic) + sum(allocated(1:k))
    !$omp end master
    !$omp end parallel
    deallocate(allocated)
  end do
end subroutine

program main
  integer :: results(5)
  call sums(4, results)
  if (any(results /= [14, 18, 22, 26, 30])) error stop 1
  !$omp target map(results)
  !$omp parallel
  !$omp workshare
  where (results > 20) results = results + 1
  results(2:5) = results(1:4)
  !$omp end workshare
  !$omp end parallel
  !$omp end target
  if (any(results /= [14, 14, 18, 23, 27])) error stop 2
  print '(a)', 'ok'
end program
