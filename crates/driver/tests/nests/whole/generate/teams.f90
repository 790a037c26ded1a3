module teamsSEED
  use omp_lib
  implicit none
contains
  subroutine rotateSEED(slots, own)
    !$omp declare target
    integer(8) :: slots(0:*), own
    integer :: me
    me = omp_get_thread_num()
    slots(me) = own
    !$omp barrier
    own = slots(mod(me + 1, omp_get_num_threads()))
    !$omp barrier
  end subroutine

  subroutine mirrorSEED(to, from, count)
    !$omp declare target
    integer :: count, i
    integer(8) :: to(0:count-1), from(0:count-1)
    !$omp do
    do i = 0, count - 1
      to(i) = from(count - 1 - i) + 1
    end do
  end subroutine
end module
