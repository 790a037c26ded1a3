! Scalar components of an allocatable record, and of the record that its pointer leads to, are named on one construct.
program main
  implicit none
  type inner
    integer(8) :: x = 1, y = 2
  end type
  type outer
    type(inner), pointer :: p
    integer(8) :: s = 4
  end type
  type(outer), allocatable :: r
  allocate(r)
  allocate(r%p)
  !$acc kernels copy(r%p%x) copy(r%s) copyin(r%p%y)
  r%p%x = r%p%y + r%s
  !$acc end kernels
  if (r%p%x /= 6) stop 1
  print '(a)', 'ok'
end program
