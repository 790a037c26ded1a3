! Checks that allocatable and pointer components attach to a present parent, which keeps its host addresses.
program main
  implicit none
  type field
    integer :: factor
    integer, allocatable :: u(:)
    integer, pointer :: v(:)
  end type
  type(field) :: f
  integer, target :: store(37)
  integer :: i
  f%factor = 3
  allocate(f%u(-3:33))
  f%u(:) = [(i, i = -3, 33)]
  f%v(-3:) => store
  !$acc data copy(f)
  !$acc data copyin(f%u) copyout(f%v)
  !$acc parallel loop present(f)
  do i = -3, 33
    f%v(i) = f%factor*f%u(i)
  end do
  !$acc end data
  !$acc end data
  if (count([associated(f%v, store), f%u(33) == 33]) /= 2) then
    print *, 'got', count([associated(f%v, store), f%u(33) == 33])
    stop 1
  end if
  if (any(store /= [(3*i, i = -3, 33)])) then
    print *, 'got', store
    stop 1
  end if
  print '(a)', 'ok'
end program
