! The walk over an array of records goes on after those whose components are empty.
program main
  implicit none
  type cell
    integer, allocatable :: neighbours(:)
  end type
  type(cell) :: cells(40)
  integer :: i, total
  do i = 1, 40
    allocate(cells(i)%neighbours(max(0, i - 37)), source=1)
  end do
  total = 0
  !$acc data copyin(cells)
  !$acc parallel loop reduction(+:total)
  do i = 1, 40
    total = total + sum(cells(i)%neighbours)
  end do
  !$acc end data
  if (total /= 6) error stop
  print '(a)', 'ok'
end program
