! The first thread waits for a lock that the last one took before the barrier.
! flags: -mp=gpu
program main
  use omp_lib
  implicit none
  integer(omp_lock_kind) :: lock
  integer :: note, seen
  !$omp target map(from: seen) private(lock, note)
  call omp_init_lock(lock)
  note = 0
  !$omp parallel num_threads(64)
  if (omp_get_thread_num() == 63) call omp_set_lock(lock)
  !$omp barrier
  if (omp_get_thread_num() == 63) then
    note = 42
    call omp_unset_lock(lock)
  else if (omp_get_thread_num() == 0) then
    call omp_set_lock(lock)
    seen = note
    call omp_unset_lock(lock)
  end if
  !$omp end parallel
  !$omp end target
  if (seen /= 42) error stop
  print '(a)', 'ok'
end program
