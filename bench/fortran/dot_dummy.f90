! Memory bandwidth with a sum reduction, on assumed-shape dummies.
include 'bench.inc'

module dot_dummy
  implicit none
contains
  real(8) function dot(n, a, b) result(total)
    integer, intent(in) :: n
    real(8), intent(in) :: a(:), b(:)
    integer :: i
    total = 0
    !$acc parallel loop reduction(+:total) present(a, b)
    do i = 1, n
      total = total + a(i)*b(i)
    end do
  end function
end module

program main
  use bench
  use dot_dummy
  implicit none
  real(8), allocatable :: a(:), b(:)
  real(8) :: times(0:runs), began, total
  integer :: n, run
  n = problem_size(2**27, 2**24)
  allocate(a(n), b(n))
  call fill(a, n, 0)
  call fill(b, n, 1)
  !$acc data copyin(a, b)
  do run = 0, runs
    began = now_ms()
    total = dot(n, a, b)
    times(run) = now_ms() - began
  end do
  !$acc end data
  call report('dot', median(times), total)
end program
