! Type-bound procedures that can be overridden, and a procedure that is an argument.
module laws
  implicit none
  type law
    real :: scale = 2
  contains
    procedure :: force
  end type
  type, extends(law) :: stiff
  contains
    procedure :: force => cubic
  end type
contains
  real function force(self, x)
    class(law), intent(in) :: self
    real, intent(in) :: x
    force = self%scale*x
  end function
  real function cubic(self, x)
    class(stiff), intent(in) :: self
    real, intent(in) :: x
    cubic = self%scale*x**3
  end function
  real function half(x)
    real, intent(in) :: x
    half = x/2
  end function
  subroutine evaluate(rule, then, out)
    class(law), intent(in) :: rule
    procedure(half) :: then
    real :: out(10)
    integer :: i
    !$acc parallel loop copyin(rule)
    do i = 1, 10
      out(i) = then(rule%force(real(i)))
    end do
  end subroutine
end module

program main
  use laws
  implicit none
  real :: out(10)
  integer :: i
  call evaluate(law(), half, out)
  if (any(out /= [(i, i=1, 10)])) stop 1
  call evaluate(stiff(), half, out)
  if (any(out /= [(i**3, i=1, 10)])) stop 2
  print '(a)', 'ok'
end program
