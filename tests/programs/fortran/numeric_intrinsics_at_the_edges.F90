! The device's copies of flang's numeric routines must do as the host's at zeros, infinities, NaNs and denormals.
! ptx-not: callprototype
#define RESULTS(x, y, n, small) [real(8) :: exponent(x), fraction(x), spacing(x), rrspacing(x), scale(x, n), set_exponent(x, n), mod(x, y), modulo(x, y), norm2([x, y]), nint(small), nint(small, 8)]
program edges
  use ieee_arithmetic
  implicit none
  integer, parameter :: points = 12, count = 11
  integer(8) :: powers(points)
  real(8) :: wide(points), got(2 * count, points, points), want(2 * count)
  real(4) :: narrow(points)
  integer :: i, j, k, wrong
  wide = [0d0, 1d0, -1d0, 2.5d0, -3d0, 6d0, tiny(1d0) / 8, huge(1d0), -0d0, ieee_value(1d0, ieee_positive_inf), &
          ieee_value(1d0, ieee_negative_inf), ieee_value(1d0, ieee_quiet_nan)]
  narrow = real(wide)
  narrow(7:8) = [tiny(1.0) / 8, huge(1.0)]
  powers = [0_8, 1_8, -1_8, 40_8, -140_8, 1100_8, -1100_8, 2_8**32, -2_8**32 + 1, 2_8**31, 7_8, -7_8]
  !$acc parallel loop collapse(2) copyout(got)
  do j = 1, points
    do i = 1, points
      call compute(i, j, wide, narrow, powers, got(:, i, j))
    end do
  end do
  wrong = 0
  do j = 1, points
    do i = 1, points
      call compute(i, j, wide, narrow, powers, want)
      do k = 1, 2 * count
        if (got(k, i, j) == want(k) .or. ieee_is_nan(got(k, i, j)) .and. ieee_is_nan(want(k))) cycle
        if (mod(k, count) == 9 .and. abs(got(k, i, j) - want(k)) < 1d-6 * want(k)) cycle
        print *, 'result', k, 'at', i, j, got(k, i, j), want(k)
        wrong = wrong + 1
      end do
    end do
  end do
  if (wrong == 0) print '(a)', 'ok'
contains
  subroutine compute(i, j, wide, narrow, powers, out)
    !$acc routine seq
    integer :: i, j
    integer(8) :: powers(points)
    real(8) :: wide(points), out(2 * count), y
    real(4) :: narrow(points)
    y = merge(4d0, wide(j), wide(j) == 0)
    out(:count) = RESULTS(wide(i), y, powers(j), wide(min(i, 7)))
    out(count + 1:) = RESULTS(narrow(i), merge(4.0, narrow(j), narrow(j) == 0), powers(j), narrow(min(i, 7)))
  end subroutine
end program
