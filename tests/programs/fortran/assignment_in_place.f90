! An assignment to a whole allocatable needs no temporary, unless its right side reads other elements of the left.
program in_place
  implicit none
  integer, parameter :: n = 37, m = 5
  real(8), allocatable :: a(:, :), b(:, :), v(:), square(:, :)
  real(8), allocatable, target :: t(:)
  real(8), pointer :: backwards(:)
  real(8) :: want_a(n, m), want_v(n), want_t(n), want_square(m, m)
  integer :: i

  allocate (a(0:n - 1, 2:m + 1), b(n, m), v(n), t(n), square(m, m))
  b = reshape([(i, i = 1, n * m)], [n, m])
  v = [(i * i, i = 1, n)]
  t = v
  square = b(:m, :)
  backwards => t(n:1:-1)
  want_a = b + 2 * (3 * b)
  want_v = cshift(v + v(1), 1) + 1
  want_v = want_v(n:1:-1) - want_v
  want_v = want_v / 2 + maxval(want_v)
  want_t = 2 * t(n:1:-1) + t
  want_square = transpose(square) + 2 * square

  !$acc data copy(a, v, t, square) copyin(b)
  !$acc kernels
  a = 3 * b
  a = b + 2 * a
  v = v + v(1)
  v = cshift(v, 1) + 1
  v = v(n:1:-1) - v
  v = v / 2 + maxval(v)
  t = 2 * backwards + t
  square = transpose(square) + 2 * square
  !$acc end kernels
  !$acc end data

  if (any(a /= want_a) .or. any(lbound(a) /= [0, 2])) error stop 1
  if (any(v /= want_v)) error stop 2
  if (any(t /= want_t)) error stop 3
  if (any(square /= want_square)) error stop 4
  print '(a)', 'ok'
end program
