! Scans, searches, fused loops and a call tree, in Fortran's own forms. Each must give what the host's run of it does.
module edits
  implicit none
contains
  subroutine offsets(on, n, lengths, first, kept, count)
    logical, intent(in) :: on
    integer, intent(in) :: n, lengths(:)
    integer, intent(inout) :: first(n + 1), kept(2, n)
    integer, intent(out) :: count
    integer :: i
    count = 0
    !$acc kernels if(on) copyin(lengths) copy(first, kept)
    do i = 1, n ! info: Loop is parallelized as a scan of first
      first(i + 1) = first(i) + lengths(i)
    end do
    do i = 1, n ! info: Loop is parallelized as a scan of count
      if (lengths(i) > 3) then
        count = count + 1
        kept(1, count) = i
        kept(2, count) = first(i)
      end if
    end do
    !$acc end kernels
  end subroutine

  subroutine places(on, x, found)
    logical, intent(in) :: on
    real(8), intent(in) :: x(:, :)
    integer, intent(out) :: found(3)
    integer :: row
    !$acc kernels if(on) copyin(x) copyout(found(1:2))
    found(1:2) = maxloc(x) ! info: Generating a search for the place of an extreme
    row = minloc(x(:, 1), 1) ! info: Generating a search
    !$acc end kernels
    found(3) = row
  end subroutine

  subroutine column(width, levels, t, rain)
    !$acc routine vector
    integer, intent(in) :: width, levels
    real(8), intent(in) :: t(width, levels)
    real(8), intent(out) :: rain(width, levels)
    real(8) :: excess(width, levels), melted(width, levels), falling(width)
    integer :: i, k
    do k = 1, levels ! info: Keeping excess in a register
      !$acc loop vector
      do i = 1, width
        excess(i, k) = max(t(i, k) - 2, 0d0)
        melted(i, k) = 2*t(i, k)
      end do
    end do
    !$acc loop vector
    do i = 1, width
      falling(i) = 1
    end do
    do k = 1, levels ! info: Loop is fused with the one at line 45
      !$acc loop vector
      do i = 1, width
        falling(i) = falling(i) + excess(i, k) - melted(i, k)
        rain(i, k) = falling(i)
      end do
    end do
    ! This one reads a level that the first has yet to reach.
    do k = 1, levels
      !$acc loop vector
      do i = 1, width
        rain(i, k) = rain(i, k) + melted(i, levels + 1 - k)
      end do
    end do
  end subroutine

  pure function smoothed(x) result(total)
    real(8), intent(in) :: x(:)
    real(8) :: total, t(size(x))
    integer :: i
    do i = 1, size(x)
      t(i) = 2*x(i)
    end do
    total = 0
    do i = 2, size(x)
      total = total + i*(t(i) - t(i - 1))
    end do
  end function

  subroutine calls(on, width, levels, blocks, t, rain, totals)
    logical, intent(in) :: on
    integer, intent(in) :: width, levels, blocks
    real(8), intent(in) :: t(width, levels, blocks)
    real(8), intent(out) :: rain(width, levels, blocks), totals(blocks)
    integer :: b
    !$acc parallel loop gang if(on) copyin(t) copyout(rain)
    do b = 1, blocks
      call column(width, levels, t(:, :, b), rain(:, :, b))
    end do
    !$acc kernels if(on) copyin(t) copyout(totals)
    do b = 1, blocks ! info: Moving the parallelism down
      totals(b) = smoothed(t(:, 1, b))
    end do
    !$acc end kernels
  end subroutine
end module

use edits
use, intrinsic :: ieee_arithmetic
implicit none
integer, parameter :: n = 16500
integer :: lengths(2*n), first(n + 1, 2), kept(2, n, 2), count(2), found(3, 2), i, side, turn
real(8) :: t(n, 3, 2), rain(n, 3, 2, 2), totals(2, 2), x(70, 40)
lengths = [(mod(7*i, 11), i = 1, 2*n)]
t = reshape([(mod(31*i, 9), i = 1, size(t))], shape(t))
first = 5
kept = 0
do side = 1, 2
  call offsets(side == 1, n, lengths(::2), first(:, side), kept(:, :, side), count(side))
  call calls(side == 1, n, 3, 2, t, rain(:, :, :, side), totals(:, side))
end do
if (any(first(:, 1) /= first(:, 2)) .or. any(kept(:, :, 1) /= kept(:, :, 2)) .or. count(1) /= count(2)) stop 1
if (any(rain(:, :, :, 1) /= rain(:, :, :, 2)) .or. any(totals(:, 1) /= totals(:, 2))) stop 2
do turn = 1, 3
  x = reshape([(mod(37*i, 101), i = 1, size(x))], shape(x))
  if (turn > 1) x(:20, 1) = ieee_value(1d0, ieee_quiet_nan)
  if (turn > 2) x = x(1, 1)
  do side = 1, 2
    call places(side == 1, x, found(:, side))
  end do
  if (any(found(:, 1) /= found(:, 2))) stop 3
end do
print '(a)', 'ok'
end
