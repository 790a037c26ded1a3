module host
  implicit none
contains
  subroutine fill(x, count, k)
    integer :: count, k, i
    integer(8) :: x(0:count-1)
    do i = 0, count - 1
      x(i) = mod(7*i + 13*k, 101)
    end do
  end subroutine

  subroutine show(seed, x, count)
    integer :: seed, count, i
    integer(8) :: x(count), total
    total = 0
    do i = 1, count
      total = total + x(i)*i
    end do
    print '(i0, 1x, i0)', seed, total
  end subroutine

  real(8) function special(k)
    integer :: k
    integer(8), parameter :: bits(0:2) = [ishft(4095_8, 51), ishft(2047_8, 52), ishft(4095_8, 52)]
    special = transfer(bits(k), special)
  end function

  integer(8) function class_of(x)
    real(8) :: x
    class_of = int(merge(997d0, merge(998d0, merge(999d0, x, x < -1d30), x > 1d30), x /= x), 8)
  end function

  logical function is_wanted(seed)
    character(*) :: seed
    character(20) :: only
    call get_environment_variable('ONLY_SEED', only)
    is_wanted = only == '' .or. only == seed
  end function
end module

module code
  use iso_c_binding, only: c_associated, c_f_pointer, c_loc, c_ptr
  use host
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

  subroutine add_on_device(x, count, k)
    integer :: count, k, i
    integer(8) :: x(0:count-1)
    !$acc parallel loop deviceptr(x)
    do i = 0, count - 1
      x(i) = x(i) + i + k
    end do
  end subroutine

  subroutine acc_library(at, count, k)
    type(c_ptr), intent(in) :: at
    integer :: count, k
    integer(8), pointer, contiguous :: x(:)
    call c_f_pointer(at, x, [count])
    call add_on_device(x, count, k)
  end subroutine

  subroutine omp_library(at, count, k)
    type(c_ptr), intent(in) :: at
    integer :: count, k, i
    !$omp target is_device_ptr(at)
    block
      integer(8), pointer :: x(:)
      call c_f_pointer(at, x, [count])
      do i = 0, count - 1
        x(i + 1) = x(i + 1) + i + k
      end do
    end block
    !$omp end target
  end subroutine

EACH
  subroutine workSEED(a, b, c, r, h, n, m)
    use dataSEED
USES
    integer :: n, m, i, j, k, nil
    type(c_ptr) :: at
    integer(8), GRID :: a, b, c
    integer(8) :: r(0:n-1), h(0:7), total, most, t, own(0:COLUMNS-1)
LOCALS
    total = 0
    most = 0
    nil = n - ROWS
BODY
ENDING
    print '(i0, 2(1x, i0))', SEED, total, most
  end subroutine

EACH
end module

program whole
  use code
  implicit none
  integer(8), allocatable :: a(:, :), b(:, :), c(:, :), r(:), h(:)
  integer :: n, m
EACH
  if (is_wanted('SEED')) then
    call start(ROWS, COLUMNS)
    call workSEED(a, b, c, r, h, n, m)
    call finish(SEED)
  end if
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
    call show(seed, a, n*m); call show(seed, b, n*m); call show(seed, c, n*m); call show(seed, r, n); call show(seed, h, 8)
    deallocate(a, b, c, r, h)
  end subroutine
end program
