! Work arrays that a region can do without, and the same arrays where they are present and so are read afterwards.
module diffusion
  implicit none
contains
  subroutine step(on, u, source, v, largest, flux, change)
    logical, intent(in) :: on
    real(8), intent(in) :: u(:, :), source(:, :)
    real(8), intent(inout) :: v(:, :)
    real(8), intent(out) :: largest
    real(8), allocatable, intent(inout) :: flux(:, :), change(:, :)
    integer :: n
    n = size(u, 1)
    !$acc kernels if(on) copyin(u, source) copy(v) create(flux, change)
    flux(:, :) = (u(2:, :) + 1)*(u(2:, :) - u(:n - 1, :)) ! info: Computing the elements of flux where they are read
    change(:, :) = flux(lbound(flux, 1) + 1:, :) - flux(:ubound(flux, 1) - 1, :)
    where (source(2:n - 1, :) > 2) change = change + 3
    v(2:n - 1, :) = u(2:n - 1, :) + change
    largest = maxval(abs(change))
    !$acc end kernels
  end subroutine
end module

program main
  use diffusion
  implicit none
  integer, parameter :: n = 70, m = 9
  real(8) :: u(n, m), source(n, m), got(n, m), want(n, m), largest(2), fluxes(n - 1, m)
  real(8), allocatable :: flux(:, :), change(:, :)
  integer :: i, first
  u = reshape([(mod(i*i, 11), i = 1, n*m)], shape(u))
  source = reshape([(mod(i, 5), i = 1, n*m)], shape(u))
  do first = 0, 1
    allocate(flux(first:first + n - 2, m), change(n - 2, first:first + m - 1))
    got = 0
    want = 0
    call step(.false., u, source, want, largest(1), flux, change)
    fluxes = flux
    call step(.true., u, source, got, largest(2), flux, change)
    if (any(got /= want) .or. largest(1) /= largest(2)) error stop 1
    flux = 0
    !$acc data copyout(flux)
    call step(.true., u, source, got, largest(2), flux, change)
    !$acc end data
    if (any(got /= want) .or. any(flux /= fluxes)) error stop 2
    deallocate(flux, change)
  end do
  print '(a)', 'ok'
end program
