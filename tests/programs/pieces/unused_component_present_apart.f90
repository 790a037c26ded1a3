! The one component of a record that is present is not among those that the region uses.
program main
  implicit none
  type inner
    integer(8) :: unused = 0
    integer(8), allocatable :: v(:)
  end type
  type outer
    type(inner), allocatable :: part
  end type
  type(outer) :: r
  integer :: i
  allocate(r%part)
  r%part%v = [1, 2]
  !$acc enter data copyin(r%part%unused)
  !$acc parallel loop copy(r%part%v)
  do i = 1, 2
    r%part%v(i) = 2*r%part%v(i)
  end do
  if (r%part%v(2) /= 4) stop 1
  print '(a)', 'ok'
end program
