! `fortran/dot_module.f90` with `do concurrent`.
! flags: -stdpar -gpu=mem:separate
include '../fortran/bench.inc'

module dot_concurrent
  implicit none
  real(8), allocatable :: a(:), b(:)
contains
  real(8) function dot(n) result(total)
    integer, intent(in) :: n
    integer :: i
    total = 0
    do concurrent (i = 1:n) reduce(+:total)
      total = total + a(i)*b(i)
    end do
  end function
end module

program main
  use bench
  use dot_concurrent
  implicit none
  real(8) :: times(0:runs), began, total
  integer :: n, run
  n = problem_size(2**27, 2**24)
  allocate(a(n), b(n))
  call fill(a, n, 0)
  call fill(b, n, 1)
  !$acc data copyin(a, b)
  do run = 0, runs
    began = now_ms()
    total = dot(n)
    times(run) = now_ms() - began
  end do
  !$acc end data
  call report('dot', median(times), total)
end program
