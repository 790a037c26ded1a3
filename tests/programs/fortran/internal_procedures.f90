! Checks an internal function and subroutine called from a kernel, one of which reads a variable of its host.
program main
  implicit none
  integer :: a(37), i
  call scale_all(a, 5)
  if (any(a /= [(5*i + 1, i = 1, 37)])) then
    print *, 'got', a
    stop 1
  end if
  print '(a)', 'ok'
end program

subroutine scale_all(a, factor)
  implicit none
  integer :: a(37), factor, shift, i
  shift = 1
  !$acc parallel loop copyout(a)
  do i = 1, 37
    a(i) = times(i, factor)
    call bump(a(i))
  end do
contains
  integer function times(x, y)
    !$acc routine seq
    integer, value :: x, y
    times = x*y
  end function

  subroutine bump(x)
    !$acc routine seq
    integer, intent(inout) :: x
    x = x + shift
  end subroutine
end subroutine
