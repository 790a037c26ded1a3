! Plain nests and array syntax under kernels: dummies can't overlap, pointers can, and counters keep their final values.
module nests
  implicit none
  type grid
    real(8), allocatable :: u(:, :), v(:, :)
  end type
contains
  subroutine explicit(a, b, n, m, i, j)
    integer :: n, m, i, j
    real(8) :: a(n, m), b(n, m)
    !$acc kernels
    do i = 1, n ! info: made the innermost
      do j = 1, m ! info: Loop is parallelizable
        a(i, j) = b(i, j) + i - j
      end do
    end do
    !$acc end kernels
  end subroutine

  subroutine assumed(a, total, peak, positives)
    real(8) :: a(:, :), total, peak
    integer :: positives
    !$acc kernels
    where (a < 0) a = -2*a ! info: Loop is parallelizable
    total = sum(a) ! info: Loop is parallelizable
    peak = maxval(a) ! info: Loop is parallelizable
    positives = count(a > 0) ! info: Loop is parallelizable
    !$acc end kernels
  end subroutine

  subroutine shift(p, q)
    real(8), pointer :: p(:), q(:)
    integer :: i
    !$acc kernels present(p, q)
    do i = 1, size(p) ! info: Loop is parallelizable if
      p(i) = q(i) + 1
    end do
    !$acc end kernels
  end subroutine

  ! The inner directive names the outer counter, as some programs do.
  subroutine components(g)
    type(grid) :: g
    integer :: i, j
    !$acc kernels copyin(g) copy(g%u, g%v)
    do j = 1, size(g%u, 2) ! info: Loop is parallelizable
      !$acc loop independent private(i, j)
      do i = 1, size(g%u, 1)
        g%v(i, j) = g%u(i, j) + j
      end do
    end do
    !$acc end kernels
  end subroutine
end module

program main
  use nests
  implicit none
  integer, parameter :: n = 70, m = 50
  real(8) :: a(n, m), b(n, m), want(n, m), total, peak
  real(8), target :: line(2*n)
  real(8), pointer :: p(:), q(:)
  type(grid) :: g
  integer :: i, j, positives
  b = 1
  call explicit(a, b, n, m, i, j)
  if (i /= n + 1 .or. j /= m + 1) stop 1
  want = reshape([((1 + i - j, i=1, n), j=1, m)], [n, m])
  if (any(a /= want)) stop 2

  call assumed(a(n:1:-2, :), total, peak, positives)
  where (want(n:1:-2, :) < 0) want(n:1:-2, :) = -2*want(n:1:-2, :)
  if (any(a /= want) .or. total /= sum(want(n:1:-2, :)) .or. peak /= maxval(want(n:1:-2, :))) stop 3
  if (positives /= count(want(n:1:-2, :) > 0)) stop 4

  line = 0
  !$acc data copy(line)
  p => line(2:n); q => line(1:n - 1)
  call shift(p, q)
  p => line(n + 1:); q => line(:n)
  call shift(p, q)
  !$acc end data
  if (any(line /= [(i, i=0, n - 1), (i, i=1, n)])) stop 5

  g%u = b; g%v = b
  call components(g)
  if (any(g%v /= spread([(1 + j, j=1, m)], 1, n))) stop 6
  print '(a)', 'ok'
end program
