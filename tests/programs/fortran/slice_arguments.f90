! Checks strided slices passed from a kernel to assumed-shape and explicit-shape dummies.
module slice_procedures
  implicit none
contains
  subroutine number(x, base)
    !$acc routine seq
    integer, intent(out) :: x(0:)
    integer, intent(in) :: base
    integer :: k
    do k = 0, ubound(x, 1)
      x(k) = base + k
    end do
  end subroutine

  subroutine negate(n, x)
    !$acc routine seq
    integer, intent(in) :: n
    integer, intent(inout) :: x(n)
    x = -x
  end subroutine
end module

program main
  use slice_procedures
  implicit none
  integer :: a(37,7), i, j
  !$acc parallel loop copyout(a)
  do i = 1, 37
    call number(a(i,:), 10*i)
    call negate(4, a(i,1:7:2))
  end do
  if (any([a] /= [(((10*i + j - 1)*(-1)**j, i = 1, 37), j = 1, 7)])) then
    print *, 'got', [a]
    stop 1
  end if
  print '(a)', 'ok'
end program
