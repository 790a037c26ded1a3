! A region assigns a pointer component by copying a whole descriptor. The host's component follows.
program main
  implicit none
  type grid
    integer, pointer :: old(:), new(:), spare(:) => null()
  end type
  type(grid) :: g
  integer, target :: a(100), b(100)
  integer, pointer :: swap(:)
  integer :: step, i
  a = 0
  b = 0
  g%old => a
  g%new => b
  !$acc data copy(a, b)
  do step = 1, 3
    !$acc kernels
    do i = 1, 100
      g%new(i) = g%old(i) + 1
    end do
    swap => g%old
    g%old => g%new
    g%new => swap
    g%spare => g%old
    !$acc end kernels
  end do
  !$acc end data
  if (any(a /= 2) .or. any(b /= 3)) stop 1
  if (.not. (associated(g%old, b) .and. associated(g%new, a) .and. associated(g%spare, b))) stop 2
  print '(a)', 'ok'
end program
