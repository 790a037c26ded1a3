! `fortran/triad_module.f90` with `do concurrent`.
! flags: -stdpar -gpu=mem:separate
include '../fortran/bench.inc'

module triad_concurrent
  implicit none
  real(8), allocatable :: a(:), b(:), c(:)
contains
  subroutine triad(n)
    integer, intent(in) :: n
    integer :: i
    do concurrent (i = 1:n)
      a(i) = b(i) + 0.4d0*c(i)
    end do
  end subroutine
end module

program main
  use bench
  use triad_concurrent
  implicit none
  real(8) :: times(0:runs), began
  integer :: n, run
  n = problem_size(2**27, 2**24)
  allocate(a(n), b(n), c(n))
  call fill(a, n, 0)
  call fill(b, n, 1)
  call fill(c, n, 2)
  !$acc data copyout(a) copyin(b, c)
  do run = 0, runs
    began = now_ms()
    call triad(n)
    times(run) = now_ms() - began
  end do
  !$acc end data
  call report('triad', median(times), checksum(a, n))
end program
