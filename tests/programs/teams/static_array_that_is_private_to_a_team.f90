! A team's threads share its private copy of an array, though the original is static and so is not passed to them.
! flags: -mp=gpu
program main
  use omp_lib
  implicit none
  integer :: slots(64), sums(9), me, part, most
  most = 0
  !$omp target teams distribute private(slots) thread_limit(64) map(from:sums) reduction(max:most)
  do part = 1, 9
    !$omp parallel private(me) reduction(max:most)
    me = omp_get_thread_num() + 1
    slots(me) = me * part
    most = max(most, me)
    !$omp barrier
    !$omp workshare
    slots = slots + 1
    !$omp end workshare
    !$omp single
    sums(part) = sum(slots)
    !$omp end single
    !$omp end parallel
  end do
  if (any(sums /= [(2080 * part + 64, part = 1, 9)]) .or. most /= 64) error stop
  print '(a)', 'ok'
end program
