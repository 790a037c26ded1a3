! Checks allocatable and pointer components that are mapped while their parent is in no clause.
program main
  implicit none
  type field
    integer, allocatable :: u(:)
    integer, pointer :: v(:)
  end type
  type(field) :: f
  integer :: i
  allocate(f%u(-3:33), f%v(0:36))
  f%u(:) = [(i, i = -3, 33)]
  !$acc enter data copyin(f%u)
  !$acc parallel loop present(f%u) copyout(f%v)
  do i = 0, 36
    f%v(i) = 2*f%u(i-3)
  end do
  !$acc exit data delete(f%u)
  if (any(f%v /= [(2*i, i = -3, 33)])) then
    print *, 'got', f%v
    stop 1
  end if
  print '(a)', 'ok'
end program
