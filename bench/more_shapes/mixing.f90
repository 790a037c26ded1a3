! Implicit vertical mixing as an ocean model writes it: a tridiagonal solve in each column, a whole level at a time, on module arrays.
include '../fortran/bench.inc'

module ocean
  implicit none
  real(8), allocatable, dimension(:, :, :) :: tracer, diffusivity, mixed, factor
  real(8), allocatable :: pivot(:, :)
contains
  subroutine mix(levels)
    integer, intent(in) :: levels
    integer :: k
    !$acc kernels present(tracer, diffusivity, mixed, factor, pivot)
    pivot(:, :) = 1/(1 + diffusivity(:, :, 1))
    mixed(:, :, 1) = tracer(:, :, 1)*pivot
    do k = 2, levels
      factor(:, :, k) = -diffusivity(:, :, k - 1)*pivot
      pivot(:, :) = 1/(1 + diffusivity(:, :, k) + diffusivity(:, :, k - 1)*(1 + factor(:, :, k)))
      mixed(:, :, k) = (tracer(:, :, k) + diffusivity(:, :, k - 1)*mixed(:, :, k - 1))*pivot
    end do
    do k = levels - 1, 1, -1
      mixed(:, :, k) = mixed(:, :, k) - factor(:, :, k + 1)*mixed(:, :, k + 1)
    end do
    !$acc end kernels
  end subroutine
end module

program main
  use bench
  use ocean
  implicit none
  real(8) :: times(0:runs), began
  integer :: n, m, levels, run
  n = problem_size(720, 180)
  m = problem_size(511, 120)
  levels = problem_size(75, 40)
  allocate(tracer(n, m, levels), pivot(n, m))
  allocate(diffusivity, mixed, factor, mold=tracer)
  call fill(tracer, size(tracer), 0)
  call fill(diffusivity, size(tracer), 1)
  !$acc data copyin(tracer, diffusivity) create(factor, pivot) copyout(mixed)
  do run = 0, runs
    began = now_ms()
    call mix(levels)
    times(run) = now_ms() - began
  end do
  !$acc end data
  call report('mixing', median(times), checksum(mixed, size(mixed)))
end program
