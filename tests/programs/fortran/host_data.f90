! Checks that host_data passes device addresses to a procedure that takes them with deviceptr.
! targets: check gpu
! check: allow=stale
program main
  implicit none
  integer :: a(37), i
  integer, allocatable :: b(:)
  allocate(b(-3:33))
  a = [(i, i = 1, 37)]
  !$acc data copyin(a) copyout(b)
  a = 0
  !$acc host_data use_device(a, b)
  call twice(37, a, b)
  !$acc end host_data
  !$acc end data
  if (any(b /= [(2*i, i = 1, 37)])) then
    print *, 'got', b
    stop 1
  end if
  print '(a)', 'ok'
end program

subroutine twice(n, x, y)
  implicit none
  integer :: n, x(n), y(n), i
  !$acc parallel loop deviceptr(x, y)
  do i = 1, n
    y(i) = 2*x(i)
  end do
end subroutine
