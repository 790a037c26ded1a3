! Checks pure, elemental and vector module procedures called from a kernel.
module column_procedures
  implicit none
contains
  pure integer function square(x)
    !$acc routine seq
    integer, intent(in) :: x
    square = x*x
  end function

  elemental subroutine add(x, y)
    !$acc routine seq
    integer, intent(inout) :: x
    integer, intent(in) :: y
    x = x + y
  end subroutine

  subroutine fill(n, column, base)
    !$acc routine vector
    integer, intent(in) :: n, base
    integer, intent(out) :: column(n)
    integer :: i
    !$acc loop vector
    do i = 1, n
      column(i) = base + square(i)
    end do
  end subroutine
end module

program main
  use column_procedures
  implicit none
  integer :: a(37,7), i, j
  !$acc parallel loop gang copyout(a)
  do j = 1, 7
    call fill(37, a(:,j), 100*j)
    call add(a(:,j), square(j))
  end do
  if (any([a] /= [((100*j + i*i + j*j, i = 1, 37), j = 1, 7)])) then
    print *, 'got', [a]
    stop 1
  end if
  print '(a)', 'ok'
end program
