! Each iteration of a do concurrent has its own scratch arrays, with no locality given.
! flags: -stdpar=gpu -gpu=mem:separate
module shared_work
  real(8) :: table(4) = [1, 2, 3, 4]
contains
  subroutine sweep(n, m, w, y)
    integer :: n, m, i, k
    real(8) :: w(m), y(n)
    do concurrent (i = 1:n)
      do k = 2, m
        w(k) = i
      end do
      y(i) = sum(w)
    end do
  end subroutine
end module
program main
  use shared_work
  implicit none
  type holder
    real(8), allocatable :: w(:)
  end type
  type(holder) :: box
  integer, parameter :: n = 300
  real(8), allocatable :: y(:), w(:), z(:, :), row(:)
  integer :: seen(0:4), t(3), edge(2), i, j, k, m
  m = 6 - command_argument_count()
  allocate(y(n), w(m), z(100, 20), row(100))
  w = 7
  call sweep(n, m, w, y)
  if (any(y /= [(5*i + 7, i = 1, n)])) stop 1
  do concurrent (i = 1:n)
    w(:) = i
    y(i) = sum(w(1:m))
  end do
  if (any(y /= [(6*i, i = 1, n)])) stop 2
  do concurrent (i = 1:n)
    table(2) = i
    seen(mod(i, 5)) = i
    y(i) = sum(table(1:m - 2)) + seen(mod(i + m - 1, 5))
  end do
  if (any(y /= [(2*i + 8, i = 1, n)])) stop 3
  do concurrent (j = 1:20)
    row(:) = j
    do concurrent (i = 1:100)
      do k = 1, m - 3
        t(k) = i
      end do
      z(i, j) = row(i) + sum(t(1:m - 3))
    end do
  end do
  if (any(z /= reshape([((3*i + j, i = 1, 100), j = 1, 20)], [100, 20]))) stop 4
  edge = 0
  do concurrent (i = 1:n)
    if (i == 1) edge(1) = edge(1) + 5
    if (i == n) edge(2) = 9
    y(i) = i
  end do
  if (any(edge /= [5, 9])) stop 5
  allocate(box%w(m))
  do concurrent (i = 1:n)
    box%w(:) = i
    y(i) = sum(box%w)
  end do
  if (any(y /= [(6*i, i = 1, n)])) stop 6
  do concurrent (i = 1:5)
    seen(i - 1:) = i
    y(i) = sum(seen(i - 1:))
  end do
  if (any(y(:5) /= [5, 8, 9, 8, 5])) stop 7
  print '(a)', 'ok'
end program
