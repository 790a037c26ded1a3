! Allocatable components at any depth come along: in maps, in updates, and wherever a region uses them.
! flags: -mp=gpu
module trees
  implicit none
  type leaf
    real(8), allocatable :: v(:)
  end type
  type tree
    type(leaf), allocatable :: l(:)
    type(leaf) :: one
    integer :: n = 5
  end type
  type(tree) :: g
contains
  subroutine from_global(i, x)
    !$acc routine seq
    integer i
    real(8) x
    x = g%one%v(i)
  end subroutine
  subroutine from_class(t, y)
    class(tree) :: t
    real(8) y(4)
    integer i
    !$acc parallel loop
    do i = 1, 4
      y(i) = t%l(2)%v(i) + t%n
    end do
  end subroutine
end module
program main
  use trees
  type(tree) :: t
  type(tree), allocatable :: ts(:)
  real(8) :: y(4)
  integer :: i, k
  allocate(t%l(3), ts(2))
  do k = 1, 3
    t%l(k)%v = [1,2,3,4]*k
  end do
  t%one%v = [5,6,7,8]; g = t; ts(1) = t; ts(2) = t
  !$omp target teams distribute parallel do map(tofrom: t) map(from: y)
  do i = 1, 4
    y(i) = t%l(3)%v(i) + t%one%v(i)
    t%l(1)%v(i) = -1
  end do
  if (y(4) /= 20 .or. t%l(1)%v(4) /= -1) stop 1
  !$omp target enter data map(to: ts)
  ts(2)%l(2)%v = 9
  !$omp target update to(ts)
  !$omp target teams distribute parallel do
  do i = 1, 4
    ts(1)%one%v(i) = ts(2)%l(2)%v(i)
  end do
  !$omp target update from(ts(1))
  if (ts(1)%one%v(4) /= 9) stop 2
  !$omp target exit data map(delete: ts)
  !$acc kernels
  do k = 1, 3
    do i = 1, 4
      t%l(k)%v(i) = k
    end do
  end do
  !$acc end kernels
  if (t%l(3)%v(1) /= 3) stop 3
  !$acc parallel loop
  do i = 1, 4
    call from_global(i, y(i))
  end do
  if (y(4) /= 8) stop 4
  call from_class(t, y)
  if (y(4) /= 7) stop 5
  print '(a)', 'ok'
end program
