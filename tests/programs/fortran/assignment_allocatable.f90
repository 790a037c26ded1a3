! Checks assignment to a whole allocatable, which keeps its bounds, and is allocated only if it is the region's own.
module fields
  implicit none
  type pair
    real(8), allocatable :: u(:), v(:)
  end type
  complex(8), allocatable :: g(:,:,:), h(:,:,:)
contains
  ! Nothing but the assignments says that these two are descriptors.
  subroutine columns(first, second, table)
    real(8), allocatable :: first(:), second(:)
    real(8) :: table(:,:)
    !$acc kernels
    first = table(:,1)
    !$acc end kernels
    call inner(table)
  contains
    subroutine inner(values)
      real(8) :: values(:,:)
      !$acc kernels
      second = values(:,2)
      !$acc end kernels
    end subroutine
  end subroutine
end module

program main
  use fields
  implicit none
  integer, parameter :: n = 30
  real(8), allocatable :: a(:), b(:,:), c(:), d(:,:), e(:), empty(:,:), nothing(:,:), work(:)
  type(pair) :: x
  integer :: i
  allocate (c(-3:n-4), d(n,0:2), e(n), empty(0,5), nothing(0,5), g(2,3,n), h(0:1,3,n), x%u(n))
  a = [(i, i = 1, n)]
  b = reshape([(2*i, i = 1, 3*n)], [n, 3])
  g = reshape([(cmplx(i, -i, 8), i = 1, 6*n)], [2, 3, n])
  x%v = -a
  !$acc kernels
  c = b(:,2)
  d = b
  e = 7
  c = c + a*e
  e = c(n-4:-3:-1)
  d = d(n:1:-1,:)
  empty = nothing + 1
  h = g
  g = 2*h
  !$acc end kernels
  if (lbound(c, 1) /= -3 .or. any(c /= b(:,2) + 7*a)) stop 1
  if (any(e /= c(n-4:-3:-1))) stop 2
  if (lbound(d, 2) /= 0 .or. any(d /= b(n:1:-1,:))) stop 3
  if (any(h /= reshape([(cmplx(i, -i, 8), i = 1, 6*n)], [2, 3, n])) .or. any(g /= 2*h)) stop 4

  !$acc data copy(x, x%u, x%v)
  !$acc kernels
  x%u = x%v
  x%v = x%u + a
  !$acc end kernels
  !$acc end data
  if (any(x%u /= -a) .or. any(x%v /= 0)) stop 5

  !$acc serial
  work = a + 1
  work = 2*work
  e = work
  !$acc end serial
  if (any(e /= 2*a + 2)) stop 6

  call columns(c, e, b)
  if (any(c /= b(:,1)) .or. any(e /= b(:,2))) stop 7
  print '(a)', 'ok'
end program
