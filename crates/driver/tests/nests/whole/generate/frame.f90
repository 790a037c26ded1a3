module code
  implicit none
contains
  integer(8) function mixed(x, k)
    !$acc routine seq
    integer(8), value :: x
    integer, intent(in) :: k
    mixed = merge(x/2 + k, 3*x, mod(x, 2_8) == 1)
  end function

  subroutine by_lanes(to, from, m)
    !$acc routine vector
    integer :: m, j
    integer(8) :: to(0:), from(0:), total
    total = 0
    !$acc loop vector reduction(+:total)
    do j = 0, m - 1
      total = total + from(j)
    end do
    !$acc loop vector
    do j = 0, m - 1
      to(j) = mod(to(j) + total + j, 1009_8)
    end do
  end subroutine

  subroutine by_workers(to, from, m)
    !$acc routine worker
    integer :: m, j
    integer(8) :: to(0:), from(0:)
    !$acc loop worker
    do j = 0, m - 1
      to(j) = mod(mixed(from(m - 1 - j), j), 1009_8)
    end do
    !$acc loop worker vector
    do j = 0, m - 1
      to(m - 1 - j) = to(m - 1 - j) + mod(j, 3)
    end do
  end subroutine

  subroutine by_gangs(to, from, m, n)
    !$acc routine gang
    integer :: m, n, i
    integer(8) :: to(0:, 0:), from(0:, 0:)
    !$acc loop gang
    do i = 0, n - 1
      call by_lanes(to(:, i), from(:, n - 1 - i), m)
    end do
  end subroutine

EACH
  subroutine workSEED(a, b, c, r, h, n, m)
    integer :: n, m, i, j, k
    integer(8), GRID :: a, b, c
    integer(8) :: r(0:n-1), h(0:7), total, most, t, own(0:COLUMNS-1)
    total = 0
    most = 0
BODY
    print '(i0, 2(1x, i0))', SEED, total, most
  end subroutine

EACH
  subroutine fill(x, count, k)
    integer :: count, k, i
    integer(8) :: x(count)
    x = [(mod(7*i + 13*k, 101), i = 0, count - 1)]
  end subroutine

  integer(8) function digest(x, count)
    integer :: count, i
    integer(8) :: x(count)
    digest = sum([(x(i)*i, i = 1, count)])
  end function
end module

program whole
  use code
  implicit none
  integer(8), allocatable :: a(:, :), b(:, :), c(:, :), r(:), h(:)
  integer :: n, m
EACH
  call start(ROWS, COLUMNS)
  call workSEED(a, b, c, r, h, n, m)
  call finish(SEED)
EACH
  print '(a)', 'ok'
contains
  subroutine start(rows, columns)
    integer :: rows, columns
    n = rows + command_argument_count()
    m = columns + command_argument_count()
    allocate(a(0:m-1, 0:n-1), b(0:m-1, 0:n-1), c(0:m-1, 0:n-1), r(n), h(8))
    call fill(a, n*m, 0); call fill(b, n*m, 1); call fill(c, n*m, 2); call fill(r, n, 3); call fill(h, 8, 4)
  end subroutine

  subroutine finish(seed)
    integer :: seed
    print '(i0, 5(1x, i0))', seed, digest(a, n*m), digest(b, n*m), digest(c, n*m), digest(r, n), digest(h, 8)
    deallocate(a, b, c, r, h)
  end subroutine
end program
