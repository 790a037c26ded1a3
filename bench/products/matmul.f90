! The matrix product as Fortran's intrinsic, under kernels.
include '../fortran/bench.inc'

module products
  implicit none
contains
  subroutine multiply(a, b, c)
    real(8), intent(in) :: a(:, :), b(:, :)
    real(8), intent(out) :: c(:, :)
    !$acc kernels present(a, b, c)
    c = matmul(a, b)
    !$acc end kernels
  end subroutine
end module

program main
  use bench
  use products
  implicit none
  real(8), allocatable, dimension(:, :) :: a, b, c
  real(8) :: times(0:runs), began
  integer :: n, run
  n = problem_size(2048, 448)
  allocate(a(n, n), b(n, n), c(n, n))
  call fill(a, n*n, 1)
  call fill(b, n*n, 0)
  !$acc data copyin(a, b) copyout(c)
  do run = 0, runs
    began = now_ms()
    call multiply(a, b, c)
    times(run) = now_ms() - began
  end do
  !$acc end data
  call report('matmul', median(times), checksum(c, n*n))
end program
