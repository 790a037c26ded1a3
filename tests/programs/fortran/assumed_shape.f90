! Checks assumed-shape dummies with their own lower bounds, given whole, strided and reversed present data.
program main
  implicit none
  integer :: a(-3:9,2:8), want(-3:9,2:8), i
  a = 0
  want = 0
  want(:,:) = spread([(i, i = -5, 7)], 2, 7)
  want(-3:9:2,3:7) = want(-3:9:2,3:7) + spread([(i, i = -5, 1)], 2, 5)
  want(9:-3:-1,8:8) = want(9:-3:-1,8:8) + spread([(i, i = -5, 7)], 2, 1)
  !$acc data copy(a)
  call add_row(a)
  call add_row(a(-3:9:2,3:7))
  call add_row(a(9:-3:-1,8:8))
  !$acc end data
  if (any([a] /= [want])) then
    print *, 'got', [a]
    stop 1
  end if
  print '(a)', 'ok'
contains
  subroutine add_row(x)
    integer, intent(inout) :: x(-5:,0:)
    integer :: i, j
    !$acc parallel loop collapse(2) default(present)
    do j = 0, ubound(x, 2)
      do i = lbound(x, 1), ubound(x, 1)
        x(i,j) = x(i,j) + i
      end do
    end do
  end subroutine
end program
