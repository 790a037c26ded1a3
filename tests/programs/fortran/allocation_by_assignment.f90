! An assignment under kernels allocates its left side for the host.
module state
  type box
    real(8), allocatable :: v(:)
  end type
  real(8), allocatable :: kept(:)
contains
  subroutine fill(a, out)
    real(8) :: a(:)
    real(8), allocatable :: out(:)
    !$acc kernels
    out = a(2:) + 1
    !$acc end kernels
  end subroutine
end module
program main
  use state
  implicit none
  real(8), allocatable :: a(:, :), b(:, :), c(:, :), d(:), e(:), f(:), s
  type(box) :: x
  integer :: n, round
  allocate(a(0:9, 3))
  a = 3
  !$acc kernels copyout(c)
  b = a
  c = 2*b(1:, :)
  b = b + 1
  kept = c(:, 1)
  x%v = kept
  !$acc end kernels
  if (lbound(b, 1) /= 0 .or. sum(b) /= 120 .or. any(shape(c) /= [9, 3]) .or. sum(c) /= 162) stop 1
  if (sum(kept) /= 54 .or. sum(x%v) /= 54) stop 2
  call fill(kept, d)
  if (size(d) /= 8 .or. sum(d) /= 56) stop 3
  do n = 5, 0, -1
    !$acc kernels
    e = a(1:n, 2)
    !$acc end kernels
    if (size(e) /= n .or. sum(e) /= 3*n) stop 4
  end do
  !$acc data create(f)
  !$acc kernels
  f = kept
  !$acc end kernels
  !$acc kernels
  d(1) = sum(f)
  !$acc end kernels
  !$acc end data
  if (d(1) /= 54) stop 5
  print '(a)', 'ok'
end program
