! Checks that a procedure's declare lasts until each of its returns.
program main
  implicit none
  integer :: a(37), i
  a = [(i, i = 1, 37)]
  call reverse(37, a, .true.)
  if (any(a /= [(38 - i, i = 1, 37)])) then
    print *, 'got', a
    stop 1
  end if
  a = 2*a
  call reverse(37, a, .false.)
  if (any(a /= [(-2*i, i = 1, 37)])) then
    print *, 'got', a
    stop 1
  end if
  print '(a)', 'ok'
end program

subroutine reverse(n, a, early)
  implicit none
  integer :: n, a(n), scratch(n), i
  logical :: early
  !$acc declare copy(a) create(scratch)
  !$acc parallel loop present(a, scratch)
  do i = 1, n
    scratch(i) = a(n+1-i)
  end do
  !$acc parallel loop present(a, scratch)
  do i = 1, n
    a(i) = scratch(i)
  end do
  if (early) return
  !$acc parallel loop present(a)
  do i = 1, n
    a(i) = -a(i)
  end do
end subroutine
