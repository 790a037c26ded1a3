! `fortran/stencil_module.f90` with `do concurrent`.
! flags: -stdpar -gpu=mem:separate
include '../fortran/bench.inc'

module stencil_concurrent
  implicit none
  real(8), allocatable :: u(:,:,:), v(:,:,:)
contains
  subroutine smooth(n)
    integer, intent(in) :: n
    integer :: i, j, k
    do concurrent (k = 2:n - 1, j = 2:n - 1, i = 2:n - 1)
      v(i,j,k) = 0.4d0*u(i,j,k) + 0.1d0*(u(i-1,j,k) + u(i+1,j,k) + u(i,j-1,k) + u(i,j+1,k) + u(i,j,k-1) + u(i,j,k+1))
    end do
  end subroutine
end module

program main
  use bench
  use stencil_concurrent
  implicit none
  real(8) :: times(0:runs), began
  integer :: n, run
  n = problem_size(512, 200)
  allocate(u(n,n,n), v(n,n,n))
  call fill(u, n**3, 0)
  call fill(v, n**3, 1)
  !$acc data copyin(u) copy(v)
  do run = 0, runs
    began = now_ms()
    call smooth(n)
    times(run) = now_ms() - began
  end do
  !$acc end data
  call report('stencil', median(times), checksum(v, n**3))
end program
