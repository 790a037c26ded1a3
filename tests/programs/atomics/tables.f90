! A histogram on dummies, whose bounds don't start at one.
program main
  implicit none
  integer, parameter :: n = 50021
  real :: x(n)
  integer :: bins(-8:8), i
  x = [(mod(i, 17) - 8, i = 1, n)]
  bins = 1
  call histogram(x, bins)
  if (any(bins /= [(1 + count(nint(x) == i), i = -8, 8)])) error stop 'the counts are wrong'
  print '(a)', 'ok'
contains
  subroutine histogram(x, bins)
    real, intent(in) :: x(:)
    integer, intent(inout) :: bins(-8:)
    integer :: i, bin
    !$acc parallel loop copyin(x) copy(bins)
    do i = 1, size(x)
      bin = nint(x(i))
      !$acc atomic update
      bins(bin) = bins(bin) + 1 ! info: are gathered in a table
    end do
  end subroutine
end program
