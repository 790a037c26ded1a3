! Checks negative and run-time steps, empty loops, a wide counter and cycle.
program main
  implicit none
  integer :: a(-50:50), want(-50:50), step
  integer(8) :: wide
  a = 0
  want = 0
  !$acc parallel loop copy(a)
  do wide = 2_8**40 + 50, 2_8**40 - 50, -3
    a(wide-2_8**40) = 1000
  end do
  want(50:-50:-3) = 1000
  do step = -7, 8, 5
    call visit(-47, 43, step)
    call visit(41, -50, step)
  end do
  if (any(a /= want)) then
    print *, 'got', a
    stop 1
  end if
  print '(a)', 'ok'
contains
  subroutine visit(first, last, by)
    integer, intent(in) :: first, last, by
    integer :: i
    !$acc parallel loop copy(a)
    do i = first, last, by
      if (i == 1) cycle
      a(i) = a(i) + by
    end do
    do i = first, last, by
      if (i /= 1) want(i) = want(i) + by
    end do
  end subroutine
end program
