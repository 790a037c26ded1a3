! Formatted output gives in a kernel the characters that it gives on the host.
! output: unit:  42 1.50
module tested
  implicit none
  type point
    real(8) :: x(2)
    character(2) :: name
  end type
  type, extends(point) :: mark
    type(point) :: near
    logical :: is_set
  end type
contains
  subroutine edit(x, n, lines)
    !$acc routine seq
    real(8), intent(in) :: x
    integer, intent(in) :: n
    character(140), intent(out) :: lines(13)
    character(12) :: made
    lines = ''
    write (lines(1), '(f9.3, f4.3, f0.2, f6.0, 2p, f12.2, 0p, sp, f30.18, ss, f8.1)') x, x, x, x, x, x, real(x)
    write (lines(2), '(e12.4, e9.3, d12.3, es12.3, es13.2e3, en14.2, 1p, e12.3, e22.14)') x, x, x, x, x, x, x, x
    write (lines(3), '(g12.4, g15.5e3, 1p, g12.3, g7.2, 1x, g0)') x, x, x, n, n
    write (lines(4), '(i5, i2, i0, i6.4, i3.0, sp, i7, b34, o13, z10.3)') n, n, n, n, n, n, n, n, n
    write (lines(5), "(a, a2, a6, l3, 3x, 'it''s', t30, a, tl4, a, tr2, 2hab)") 'one', 'two', 'six', n > 0, 'right', 'X'
    write (lines(6:9), '("n", 2(i6, :, ","), /, (2(1x, i1), "."))') n, n, 1, 2, 3, 4, 5
    write (lines(10), '(*(f7.1, :, ";"))') cmplx(n, 1), [1.25, 1.75, -0.04]
    write (made, '(a, i0, a)') '(i', 7 + mod(abs(n), 3), ', a)'
    write (lines(11), made) n, 'end'
    write (lines(12:12), *, sign='plus') 'ab', 'cd', n > 0
    write (lines(12)(20:), '(z9, z17)') real(x), x
    write (lines(13), '(2(2(2es9.1, a3), l2))') mark([x, -x], 'ab', point(1, 'c'), n > 0), mark(n, 'd', point(x, 'e'), .true.)
  end subroutine
end module

program main
  use tested
  implicit none
  real(8), parameter :: x(*) = [0d0, 0.5d0, -2.5d0, 0.0625d0, 9.9996d0, 999.96d0, -1d0/3, 123456.789d0, 0.09999999d0, 1d-5, 6d23, 3d-103]
  character(140) :: got(13, size(x)), want(13, size(x))
  integer :: i, line
  do i = 1, size(x)
    call edit(x(i), (i - 3)**5, want(:, i))
  end do
  !$acc parallel loop copyout(got)
  do i = 1, size(x)
    call edit(x(i), (i - 3)**5, got(:, i))
  end do
  do i = 1, size(x)
    do line = 1, 13
      if (got(line, i) /= want(line, i)) print '(a, /, a)', got(line, i), want(line, i)
    end do
  end do
  if (any(got /= want)) error stop
  !$acc serial
  write (*, '(a)', advance='no') 'unit:'
  print '(i4, f5.2)', 42, 1.5
  flush (6)
  !$acc end serial
  print '(a)', 'ok'
end program
