! Private copies of derived types: default initialisation, allocatable components of their own, and pointers.
program main
  implicit none
  type inner
    integer :: k = 3
    real :: r(2) = [1.5, 2.5]
  end type
  type, extends(inner) :: outer
    type(inner) :: two(2)
    integer :: plain(5)
    integer, pointer :: p(:) => null()
  end type
  type box
    integer :: tag = 9, fixed(3) = 4
    integer, allocatable :: v(:), never(:)
    real(8), allocatable :: m(:, :)
    type(inner), allocatable :: items(:)
  end type
  type view
    integer, pointer :: p(:)
  end type
  integer, parameter :: n = 3000
  type(outer) :: o, os(3)
  type(outer), allocatable :: many(:)
  type(box) :: b, bs(2)
  type(view) :: w
  integer, target :: y(n)
  integer :: i, j
  allocate(many(4), b%v(0:4), b%m(2, 3), b%items(2), bs(1)%v(2), bs(2)%v(3))
  o%k = -1
  !$acc parallel loop private(o, os, many) copyout(y)
  do i = 1, n
    o%plain(mod(i, 5) + 1) = i
    y(i) = o%plain(mod(i, 5) + 1) + o%k + int(o%two(2)%r(2)) + os(mod(i, 3) + 1)%two(1)%k + many(4)%k
    if (associated(o%p)) y(i) = 0
  end do
  if (any(y /= [(i + 11, i = 1, n)])) stop 1
  b%v = 1
  b%m = 2
  !$acc parallel loop private(b, bs) copyout(y)
  do i = 1, n
    do j = 0, 4
      b%v(j) = i
    end do
    b%m = i
    bs(2)%v = i
    y(i) = sum(b%v) + int(b%m(2, 3)) + b%tag + lbound(b%v, 1) + b%items(2)%k + sum(bs(2)%v)
    if (allocated(b%never)) y(i) = 0
  end do
  if (any(y /= [(9*i + 12, i = 1, n)]) .or. any(b%v /= 1)) stop 2
  !$acc parallel loop gang firstprivate(b) copyout(y)
  do i = 1, n
    b%v(2) = i
    y(i) = sum(b%v) + int(sum(b%m))
  end do
  if (any(y /= [(i + 16, i = 1, n)]) .or. any(b%v /= 1)) stop 3
  !$acc parallel loop gang firstprivate(b) copyout(y)
  do i = 1, n
    b%v(mod(i, 5)) = i
    y(i) = b%v(mod(i, 5)) + b%fixed(mod(i, 3) + 1)
  end do
  if (any(y /= [(i + 4, i = 1, n)])) stop 5
  w%p => y
  !$acc parallel loop firstprivate(w) copy(y)
  do i = 1, n
    w%p(i) = -i
  end do
  if (y(n) /= -n) stop 4
  print '(a)', 'ok'
end program
