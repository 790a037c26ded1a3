! Memory bandwidth: one flat loop, on assumed-shape dummies.
include 'bench.inc'

module triad_dummy
  implicit none
contains
  subroutine triad(n, a, b, c)
    integer, intent(in) :: n
    real(8), intent(out) :: a(:)
    real(8), intent(in) :: b(:), c(:)
    integer :: i
    !$acc parallel loop present(a, b, c)
    do i = 1, n
      a(i) = b(i) + 0.4d0*c(i)
    end do
  end subroutine
end module

program main
  use bench
  use triad_dummy
  implicit none
  real(8), allocatable :: a(:), b(:), c(:)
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
    call triad(n, a, b, c)
    times(run) = now_ms() - began
  end do
  !$acc end data
  call report('triad', median(times), checksum(a, n))
end program
