! An absent argument does nothing in any data directive, and stays absent inside `host_data`.
module procedures
  implicit none
contains
  subroutine double(x, y, z)
    real, optional, allocatable :: x(:)
    real, optional :: y(:), z(:)
    if (present(x)) call double_on_device(x)
    if (present(y)) call double_on_device(y)
    if (present(z)) call double_on_device(z)
  end subroutine

  subroutine double_on_device(x)
    real :: x(:)
    !$acc kernels deviceptr(x)
    x = 2*x
    !$acc end kernels
  end subroutine

  integer function total(a, b, c, d, e)
    real, optional, allocatable :: a(:)
    real, optional, pointer :: b(:)
    real, optional :: c(*), e(:)
    integer, optional :: d
    !$acc declare copyin(d)
    !$acc enter data create(a, b, c(1:2), e)
    !$acc update device(a, b, c(1:2), d, e)
    !$acc host_data use_device(a, b, c, d, e)
    call double(a, z=e)
    if (present(b)) call double(y=b)
    !$acc serial deviceptr(e)
    if (present(e)) e(2) = e(2) + 20000
    !$acc end serial
    !$acc end host_data
    !$acc serial copyout(total) present(a, b)
    total = 0
    if (present(a)) total = total + a(1)
    if (present(b)) total = total + b(1)
    if (present(c)) total = total + c(2)
    if (present(d)) total = total + d
    if (present(e)) total = total + e(2)
    !$acc end serial
    !$acc exit data delete(a, b, c(1:2), e)
  end function
end module

program optional_in_data_directives
  use procedures
  implicit none
  real, allocatable :: a(:)
  real, pointer :: b(:)
  real :: c(2) = 100, e(2) = 10000
  allocate (a(2), b(2))
  a = 1
  b = 10
  if (total() /= 0) error stop 1
  if (total(a, b, c, 1000, e) /= 41122) error stop 2
  print '(a)', 'ok'
end program
