! Assignments allocate a private variable, grow one that the region frees again, and copy a polymorphic component.
module shapes
  implicit none
  type base
    integer :: i = 1
  end type
  type holder
    class(base), allocatable :: part
  end type
contains
  integer function copied(n)
    !$acc routine seq
    integer, intent(in) :: n
    type(holder) :: first, second
    allocate (first%part, source=base(n))
    second = first
    first%part%i = 0
    copied = second%part%i
  end function
end module

program main
  use shapes
  implicit none
  real :: a(5) = [1, 2, 3, 4, 5], sums(5), total
  real, allocatable :: t(:)
  integer :: i
  !$acc parallel loop private(t) copyout(sums)
  do i = 1, 5
    t = a(1:i)
    sums(i) = sum(t) + copied(i)
  end do
  if (any(sums /= [2, 5, 9, 14, 20])) error stop 1

  !$acc serial copyout(total)
  t = [1.]
  do i = 1, 2
    t = [t, 2.]
  end do
  total = sum(t)
  deallocate (t)
  !$acc end serial
  if (total /= 5) error stop 2
  print '(a)', 'ok'
end program
